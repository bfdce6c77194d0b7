import json

import pytest

from factortutor.common.errors import InputError
from factortutor.exercises.context import EvaluationContext
from factortutor.topics.sum_product.figures.chain_cost import ChainCostFigure, ChainCostState


def build_scene(**state):
    return ChainCostFigure(length=3).build_scene(EvaluationContext(), ChainCostState(**state))


def test_enumeration_is_cheapest_for_three_bits():
    """By hand: 8 weights at 2 + 3; 3 passes at 16 + 8; 4 steps at 8, with 9 products and f1 at 2."""
    scene = build_scene()
    plot, table = scene.main_panels
    assert [(*row.cells, row.highlighted) for row in table.rows] == [
        ("Enumeration", "40", "40 ns", True),
        ("One at a time", "72", "72 ns", False),
        ("Cached", "52", "52 ns", False),
    ]
    assert ["3", "40", "72", "52"] in plot.table[1]
    assert "messages save nothing" in scene.detail_panels[0].lines[0]


def test_largest_chain_has_finite_counts():
    """199 · 64^100 is 8.26e182, and a year is 3.156e16 ns."""
    plot, table = build_scene(length=100, states=64).main_panels
    assert table.rows[0].cells[1:] == [r"$8.26 \times 10^{182}$", r"$2.62 \times 10^{166}$ years"]
    assert all(None not in series["y"] for series in json.loads(plot.json)["series"])
    assert [mark.position for mark in plot.x.marks] == [100]


@pytest.mark.parametrize(
    "change", ["length 1", "length 101", "length 2.5", "states 0", "states 65", "states x"]
)
def test_invalid_size_is_rejected(change):
    with pytest.raises(InputError):
        ChainCostFigure().handle_action(EvaluationContext(), ChainCostState(), 0, ("set", *change.split()))
