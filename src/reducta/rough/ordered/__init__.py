"""Ordered attributes: dominance, and the noise-tolerant learner that rests on it."""
