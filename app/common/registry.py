"""A table of implementations by the name that lesson files use for them."""


class Registry[T](dict[str, T]):
    """A dictionary in which registering a name twice is an error."""

    def register(self, name: str, value: T) -> None:
        """Add `value` under `name`.

        Raises:
            ValueError: `name` is already registered.
        """
        if name in self:
            raise ValueError(f"The name {name!r} is registered for both {self[name]!r} and {value!r}.")
        self[name] = value
