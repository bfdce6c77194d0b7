"""The stepper, which replays a message-passing algorithm one message at a time."""
