"""The figures of the `max_product` topic."""
