"""A table's cells as codes, its distinct rows, and which of them are alike."""
