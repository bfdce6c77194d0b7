"""The exercises of the `max_product` topic."""
