"""Lesson source to notebooks and keys. A lesson's exercises.py imports the names below."""

from likelab.authoring.declaring import exercise, function, with_ones
from likelab.authoring.lesson import answers

__all__ = ["answers", "exercise", "function", "with_ones"]
