"""Options that can also be set in the environment."""

from collections.abc import Callable
from typing import Any

import click


def make_environment_option(name: str, *declarations: str, **attributes: Any) -> Callable[[Any], Any]:
    """Make the decorator of the option `--name`, which defaults to the variable `FACTORTUTOR_NAME`.

    `declarations` and `attributes` are passed to `click.option`.
    """
    variable = "FACTORTUTOR_" + name.upper().replace("-", "_")
    attributes.setdefault("show_default", True)
    return click.option(f"--{name}", *declarations, envvar=variable, show_envvar=True, **attributes)
