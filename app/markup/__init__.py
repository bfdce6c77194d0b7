"""Parsers for authored text: YAML with positions, Markdown with LaTeX, and the formula language."""
