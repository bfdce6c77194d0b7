"""The routes. Each parses its request, calls a service and renders a template."""
