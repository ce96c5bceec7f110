"""A learner's work folder: filling it, opening it, and seeing how far they have come."""
