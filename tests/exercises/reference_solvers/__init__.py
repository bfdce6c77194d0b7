"""Reference solvers, which use only the data that a problem displays and none of the engine's arithmetic.

Each solver is named after its exercise type, which is how it is looked up. It yields
(None, correct answer), and (mistake id, answer) for each mistake that a student could make.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules


@cache
def solver(exercise_type):
    """Return the reference solver for `exercise_type`."""
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    candidates = (getattr(module, exercise_type.replace("-", "_"), None) for module in modules)
    return next(
        function for function in candidates if getattr(function, "__module__", "").startswith(__name__)
    )
