"""Findings as people see them: terminal, JSON, HTML and spreadsheets."""
