"""The command class that runs a sweep: its shared options, workers, progress bars and output."""

import json
import os
import signal
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple, override

import click
lazy from tqdm import tqdm

from ...common.errors import InputError
from .sweep import SimulationSweep
from .table import PointReport, format_header, format_row
lazy from ...telecom.link.monte_carlo import (
    ErrorCounts,
    SimulatedLink,
    StoppingCriteria,
    measure_error_counts,
    run_batch,
)

INTERRUPTED_EXIT_STATUS = 130
DASK_CONNECT_TIMEOUT_SECONDS = 10
PROGRESS_BAR_FORMAT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


class _WorkerPool(NamedTuple):
    executor: Executor
    max_pending_batches: int  # enough to keep every worker busy


class SimulationCommand(click.Command):
    """A subcommand of `simulate`.

    Its options are built on first use, because they derive from settings classes that import pydantic and
    NumPy, which `factortutor --help` must not load.

    Args:
        name: The subcommand's name.
        summary: Its help text.
        build_options: Builds the options that are specific to this kind of link.
        build_sweep: Builds the sweep from those options' values, passed by keyword.
    """

    def __init__(
        self,
        name: str,
        summary: str,
        build_options: Callable[[], list[click.Option]],
        build_sweep: Callable[..., SimulationSweep],
    ) -> None:
        super().__init__(name, help=summary, callback=partial(_run_simulation_sweep, build_sweep))
        del self.params  # the empty list that Click assigns would shadow the cached property
        self._build_options = build_options

    @cached_property
    @override
    def params(self) -> list[click.Parameter]:  # type: ignore[override]
        return [*_build_shared_options(), *self._build_options()]


def _build_shared_options() -> list[click.Option]:
    return [
        click.Option(
            ["--frame-errors"],
            type=click.IntRange(1),
            default=100,
            show_default=True,
            help="End a point at this many frame errors.",
        ),
        click.Option(
            ["--max-frames"],
            type=click.IntRange(1),
            default=1_000_000,
            show_default=True,
            help="Or at this many frames.",
        ),
        click.Option(
            ["--seed"],
            type=click.IntRange(0),
            default=0,
            show_default=True,
            help="The same seed gives the same counts.",
        ),
        click.Option(
            ["--workers"], type=click.IntRange(1, 1024), help="Threads to use.  [default: one for each core]"
        ),
        click.Option(
            ["--dask", "dask_address"], metavar="ADDRESS", help="Run the batches on this Dask scheduler."
        ),
        click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."),
    ]


def _run_simulation_sweep(
    build_sweep: Callable[..., SimulationSweep],
    *,
    frame_errors: int,
    max_frames: int,
    seed: int,
    workers: int | None,
    dask_address: str | None,
    as_json: bool,
    **link_options: Any,
) -> None:
    sweep = build_sweep(**link_options)
    criteria = StoppingCriteria(frame_errors, max_frames)
    reports: list[PointReport] = []
    interrupted = False
    # A batch scheduler sends SIGTERM at its time limit. Like Ctrl-C, that keeps the finished points.
    previous_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _open_dask_pool(dask_address) if dask_address else _open_thread_pool(workers) as pool:
            for point in sweep.points:
                reports.append(_simulate_sweep_point(sweep, point, criteria, seed, pool))
                if as_json:
                    continue
                if len(reports) == 1:
                    click.echo(format_header(sweep))
                click.echo(format_row(sweep, reports[-1]))
    except KeyboardInterrupt:
        interrupted = True
        click.echo(f"Interrupted. {len(reports)} of {len(sweep.points)} points had finished.", err=True)
    finally:
        signal.signal(signal.SIGTERM, previous_handler)
    if as_json:
        click.echo(json.dumps({"n": sweep.link.n, "k": sweep.link.k, "points": reports}))
    raise SystemExit(INTERRUPTED_EXIT_STATUS if interrupted else 0)


@contextmanager
def _open_thread_pool(thread_count: int | None) -> Iterator[_WorkerPool]:
    thread_count = thread_count or os.process_cpu_count() or 1
    with ThreadPoolExecutor(thread_count) as executor:
        yield _WorkerPool(executor, thread_count + 1 if thread_count > 1 else 1)


@contextmanager
def _open_dask_pool(address: str) -> Iterator[_WorkerPool]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            '--dask needs the extra: in the clone, run pip install ".[dask]".', code="dask-not-installed"
        ) from None
    try:
        client = Client(address, timeout=DASK_CONNECT_TIMEOUT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The Dask scheduler at {address} cannot be reached: {error}", code="dask-unreachable"
        ) from None
    with client:
        thread_count = max(1, sum(client.nthreads().values()))
        yield _WorkerPool(client.get_executor(pure=False), 2 * thread_count)


def _simulate_sweep_point(
    sweep: SimulationSweep, point: float, criteria: StoppingCriteria, seed: int, pool: _WorkerPool
) -> PointReport:
    start_time = time.perf_counter()
    history = _run_simulation_batches(sweep, point, criteria, seed, pool)
    counts = history[-1]
    report: PointReport = {sweep.json_key: point}
    if sweep.convert_to_ebn0:
        report["ebn0_db"] = sweep.convert_to_ebn0(point)
    report |= {
        "frames": counts.frames,
        "frame_errors": counts.frame_errors,
        "bit_errors": counts.bit_errors,
        "fer": counts.fer,
        "ber": counts.compute_ber(sweep.link.k),
        "fer_interval": counts.compute_fer_interval(),
        "ber_interval": counts.compute_ber_interval(sweep.link.k),
    }
    if sweep.symbol_link:
        symbol_errors = _count_symbol_errors(sweep.symbol_link, point, seed, history, pool.executor)
        report["symbol_errors"] = symbol_errors
        report["ser"] = symbol_errors / (counts.frames * sweep.symbol_link.k)
    report["seconds"] = time.perf_counter() - start_time
    return report


def _run_simulation_batches(
    sweep: SimulationSweep, point: float, criteria: StoppingCriteria, seed: int, pool: _WorkerPool
) -> list[ErrorCounts]:
    """Simulate one point under a progress bar. Return the cumulative counts, from zero, after each batch."""
    history = [ErrorCounts()]
    label = f"{sweep.column_heading} {point:g}"
    batches = measure_error_counts(sweep.link, point, criteria, seed, pool.executor, pool.max_pending_batches)
    with (
        tqdm(total=1, desc=label, bar_format=PROGRESS_BAR_FORMAT, leave=False, disable=None) as bar,
        closing(batches),
    ):
        for counts in batches:
            history.append(counts)
            progress = max(counts.frame_errors / criteria.frame_errors, counts.frames / criteria.max_frames)
            bar.set_postfix_str(f"{counts.frame_errors} errors in {counts.frames:,} frames", refresh=False)
            bar.update(0.999 * progress - bar.n)  # rounding must not take the bar past its total
    return history


def _count_symbol_errors(
    link: SimulatedLink, point: float, seed: int, history: list[ErrorCounts], executor: Executor
) -> int:
    """Count the symbol errors in the batches of `history`.

    If no frame of a batch has more than one bit error, its symbol errors equal its bit errors. Any other
    batch is run again on `link`, where the same seed reproduces the same frames.
    """
    symbol_errors = 0
    frame_counts_by_batch = {}
    for before, after in pairwise(history):
        bit_errors = after.bit_errors - before.bit_errors
        if bit_errors == after.frame_errors - before.frame_errors:
            symbol_errors += bit_errors
        else:
            frame_counts_by_batch[before.batches] = after.frames - before.frames
    results = executor.map(partial(run_batch, link, seed, point), frame_counts_by_batch)
    for errors_per_frame, frame_count in zip(results, frame_counts_by_batch.values(), strict=True):
        symbol_errors += int(errors_per_frame[:frame_count].sum())
    return symbol_errors
