"""The site. A route parses, calls and renders."""
