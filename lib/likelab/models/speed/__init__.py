"""Quicker ways to the same answers. They can be skipped on a first reading."""
