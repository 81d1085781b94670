"""Grades students' functions by comparing what they return with a recorded key."""

__version__ = "0.2.0"
