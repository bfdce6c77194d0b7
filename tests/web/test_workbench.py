import pytest

from tests.pages import FigureClient

LESSON = """
    title: T
    models:
      chain: {kind: chain, size: 5, pairwise: {table: [[1, 2], [3, 4]]}}
      star: {kind: grid, size: [6, 6], states: [a, b, c]}
    blocks:
      - {type: elimination, id: bench, model: chain, query: [x3, x4], views: [elimination, junction-tree]}
      - {type: elimination, id: wide, model: star}
"""


@pytest.fixture
def workbench(write_course_file, start_app):
    write_course_file(LESSON)
    return FigureClient(start_app(), "bench", "lesson")


def test_elimination_shows_fill_in_and_new_table(workbench):
    assert (
        workbench.send_action("eliminate", "x2").status
        == "Step 1 of 3: sum out x2 over 8 entries. Fill-in: x1–x3"
    )
    assert "<td>7</td>" in workbench.html  # the square of [[1, 2], [3, 4]] is [[7, 10], [15, 22]]
    assert "<td>22</td>" in workbench.html


def test_orders_give_same_result_with_different_costs(workbench):
    # (1, 1) times the table twice is (22, 32), and its row sums are (3, 7): 66 + 308 + 288 + 896.
    assert "Z=1558" in workbench.send_action("eliminate", "x2").go_to_step(3).text
    assert "1 8 16" in workbench.text
    assert "Z=1558" in workbench.send_action("use", "The best").text
    assert "0 4 12" in workbench.text


def test_query_variable_cannot_be_eliminated(workbench):
    assert "in the query" in workbench.send_action("eliminate", "x3").text


def test_junction_tree_follows_selected_order(workbench):
    assert (
        "Junction tree with 3 cliques"
        in workbench.send_action("eliminate", "x2").send_action("set", "view", "junction-tree").html
    )
    assert workbench.go_to_step(99).beliefs("x3") == ["0.2401", "0.7599"] * 2  # 374 and 1184 of 1558


def test_expensive_order_shows_cost_without_values(workbench):
    assert "numbers are not shown" in FigureClient(workbench.client, "wide", "lesson").go_to_step(36).text
