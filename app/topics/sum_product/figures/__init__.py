"""The figures of the `sum_product` topic."""
