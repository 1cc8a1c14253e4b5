"""Markup from plain data, low enough for lattices and tables to show in a notebook."""
