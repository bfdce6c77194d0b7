"""Lessons and courses: their schema, loading, checking and search."""

from ..topics import register_topics

register_topics()
