"""The table of error rates. Rows are printed as their points finish, so the column widths are fixed."""

from collections.abc import Sequence
from typing import Any

from .sweep import SimulationSweep

PointReport = dict[str, Any]  # one item of `points` in the JSON output


def format_header(sweep: SimulationSweep) -> str:
    """Format the title line and the column headings."""
    title = sweep.title or f"n = {sweep.link.n}, k = {sweep.link.k}"
    counts = ["Frames", "Frame errors", "Bit errors"]
    rates = [key.upper() for key in _get_rate_keys(sweep)]
    return f"{title}\n{_align_table_cells(sweep.column_heading, counts, rates, 'Seconds')}"


def format_row(sweep: SimulationSweep, report: PointReport) -> str:
    """Format one point. Without errors, each rate is shown as the upper bound on FER, which bounds it too."""
    _, fer_upper_bound = report["fer_interval"]
    counts = [f"{report[key]:,}" for key in ("frames", "frame_errors", "bit_errors")]
    rates = [
        f"{report[key]:.2e}" if report[key] else f"< {fer_upper_bound:.1e}" for key in _get_rate_keys(sweep)
    ]
    return _align_table_cells(f"{report[sweep.json_key]:g}", counts, rates, f"{report['seconds']:.1f}")


def _get_rate_keys(sweep: SimulationSweep) -> tuple[str, ...]:
    return ("fer", "ser", "ber") if sweep.symbol_link else ("fer", "ber")


def _align_table_cells(point: str, counts: Sequence[str], rates: Sequence[str], seconds: str) -> str:
    frames, frame_errors, bit_errors = counts
    rate_cells = "  ".join(rate.rjust(9) for rate in rates)
    return f"{point:>11}  {frames:>11}  {frame_errors:>12}  {bit_errors:>11}  {rate_cells}  {seconds:>7}"
