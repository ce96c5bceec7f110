"""Key, comparison, verdict and hints: all that a learner's kernel needs."""
