"""Typed models, and the settings with which an author describes them."""
