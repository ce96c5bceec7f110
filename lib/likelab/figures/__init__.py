"""Plots and widgets, one module a topic. The mathematics stays in the lessons."""
