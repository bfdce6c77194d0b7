"""The `factortutor` command. Each subcommand imports lazily, so --help is quick."""

import os
from typing import Any, override

import click

from ..common.errors import InputError
from .authoring import check, new, schema
from .backup import backup, restore
from .infer import convert, infer
from .invite import invite
from .lms import lms
from .serve import compile_kernels, serve
from .simulate import simulate
from .threshold import threshold


class _ErrorReportingGroup(click.Group):
    """A group that reports an `InputError` as a message and exit status 1, without a traceback."""

    @override
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except InputError as error:
            click.echo(str(error), err=True)
            context.exit(1)


@click.group(
    cls=_ErrorReportingGroup,
    commands=[
        serve,
        invite,
        lms,
        backup,
        restore,
        compile_kernels,
        new,
        check,
        schema,
        infer,
        convert,
        simulate,
        threshold,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="factortutor")
def main() -> None:
    """Learn factor graphs and message passing, one message at a time."""
    # The matrices are small and the workers use every core, so BLAS threads would only add contention.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
