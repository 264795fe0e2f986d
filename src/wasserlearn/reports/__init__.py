"""Figures, pages and tables, drawn from result objects."""
