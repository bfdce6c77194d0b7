"""Runs expensive requests in separate processes, so that pages and answers never wait for them."""
