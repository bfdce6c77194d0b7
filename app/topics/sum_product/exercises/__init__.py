"""The exercises of the `sum_product` topic."""
