"""Rough sets: decision tables, approximations, reducts and rule learners."""
