"""Files and frames as grids of cells, and the formats of contexts and decision tables."""
