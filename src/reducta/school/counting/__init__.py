"""From a gradebook to counts of binned patterns, which are all that a model learns from."""
