"""A learner's own table, checked and sorted into a target, numbers and categories."""

from likelab.tables.surveying import Survey, survey

__all__ = ["Survey", "survey"]
