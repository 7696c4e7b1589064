"""Figures as tables: for Jupyter, a page, a terminal and pandas."""
