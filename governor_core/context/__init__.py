"""Budgets what tools put into a model's context: repeats, images and long results."""
