"""Formal concept analysis: contexts, concepts, lattices, reduction and implications."""
