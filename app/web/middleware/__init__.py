"""ASGI middleware, one class for each job."""
