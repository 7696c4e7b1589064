"""Displays statistics as tables in Jupyter, HTML pages, terminals and pandas."""
