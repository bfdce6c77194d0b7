"""The Jinja environment, its filters, and the version of the static files."""

import re
from datetime import datetime
from functools import cache, lru_cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from zoneinfo import ZoneInfo

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from ..common.cache import MEGABYTE, memoize_with_byte_limit
from ..figures import problem_panels
from ..markup import notation
from ..markup.markdown import add_accessible_name
from ..services.practice import get_current_time
from ..services.variants import MAX_CACHED_PROBLEMS

STATIC_DIRECTORY = Path(str(files("factortutor.static")))
TEMPLATE_DIRECTORY = Path(str(files("factortutor.templates")))
INLINE_MATH_PATTERN = re.compile(r"\$((?:\\.|[^$\\])+)\$")


def create_template_environment() -> Environment:
    """Return an environment with the filters and globals that do not depend on the server's settings."""
    environment = Environment(
        loader=FileSystemLoader(TEMPLATE_DIRECTORY),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "math": notation.convert_to_mathml,
        "inline_math": render_inline_math,
        "accessible_name": add_accessible_name,
        "symbol": notation.format_symbol,
        "number": notation.format_number,
        "mean": fmean,
        "local_time": format_local_time,
        "points": "{:g}".format,
    }
    environment.globals |= {
        # Two macros are cached for each problem.
        "call_cached": lru_cache(2 * MAX_CACHED_PROBLEMS)(lambda macro, *arguments: macro(*arguments)),
        "problem_panels": problem_panels,
        "now": get_current_time,
    }
    return environment


@memoize_with_byte_limit(8 * MEGABYTE)
def render_inline_math(text: str) -> Markup:
    """Escape plain text, and convert the LaTeX between its dollar signs to MathML."""
    parts = INLINE_MATH_PATTERN.split(text)  # text at the even indices, and LaTeX at the odd ones
    return Markup("").join(
        notation.convert_to_mathml(part) if index % 2 else escape(part) for index, part in enumerate(parts)
    )


def format_local_time(time: datetime, time_zone: ZoneInfo) -> str:
    """Format a time in a class's time zone, with the zone's abbreviation."""
    local_time = time.astimezone(time_zone)
    return f"{local_time:%a} {local_time.day} {local_time:%b %Y, %H:%M %Z}"


@cache
def compute_static_version() -> str:
    """Return a digest of our static files. It is part of their URLs, so browsers may cache them for ever."""
    paths = sorted(
        path
        for path in STATIC_DIRECTORY.rglob("*")
        if path.suffix in (".css", ".js", ".svg") and "vendor" not in path.relative_to(STATIC_DIRECTORY).parts
    )
    return sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:10]
