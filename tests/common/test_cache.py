"""Caches of user input retain a bounded amount of memory."""

import gc
import tracemalloc

import numpy as np
import pytest

from factortutor.engine.graphs.discrete import Factor, FactorGraph
from factortutor.exercises.context import EvaluationContext, compute_exact_inference
from factortutor.markup import markdown, notation

pytestmark = pytest.mark.slow

MEGABYTE = 2**20


def measure_retained_megabytes(function, call_count):
    tracemalloc.start()
    try:
        for index in range(call_count):
            function(index)
        gc.collect()
        return tracemalloc.get_traced_memory()[0] / MEGABYTE
    finally:
        tracemalloc.stop()


def test_text_cache_retains_a_bounded_number_of_bytes():
    assert (
        measure_retained_megabytes(lambda index: markdown.add_accessible_name(f"{index}{'x' * MEGABYTE}"), 10)
        < 5
    )


def test_pages_share_one_limit_on_rendered_prose(monkeypatch):
    monkeypatch.setattr(
        markdown.MarkdownRenderer,
        "evaluate_to_latex",
        lambda page, source: notation.format_latex_text("x" * 300_000),
    )
    pages = [
        markdown.MarkdownRenderer(notation.MathMLConverter(), EvaluationContext(), markdown.ResolvedLink, str)
        for _ in range(50)
    ]
    assert measure_retained_megabytes(lambda index: pages[index].render_markdown("{{ a }} " * 4), 50) < 30


def test_inference_cache_retains_a_bounded_number_of_tables():
    def solve_large_graph(index):
        compute_exact_inference(
            FactorGraph({"a": range(512), "b": range(1024)}, {"f": Factor("ab", np.ones((512, 1024)))})
        )

    assert measure_retained_megabytes(solve_large_graph, 10) < 30
