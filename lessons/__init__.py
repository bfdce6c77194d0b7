"""The bundled course."""
