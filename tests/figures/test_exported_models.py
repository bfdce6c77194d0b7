import math
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.engine.exact.junction_tree import JunctionTree
from factortutor.exercises.context import EvaluationContext
from factortutor.figures.base import Figure
from factortutor.figures.graph_panel import build_factor_graph_panel
from factortutor.markup.blocks import Block
from factortutor.markup.document import YamlDocument
from factortutor.models.code import CodeModel
from factortutor.models.gaussian import GaussianModel
from factortutor.models.links.base import LinkSettings
from factortutor.models.reading import read_model
from factortutor.models.serialization import format_yaml

FIGURE_CLASSES = {name: cls for name, cls in Block.subclasses_by_type.items() if issubclass(cls, Figure)}
PAIR = {"kind": "chain", "size": 2, "constants": {"w": 2}, "pairwise": {"table": [["w", 1], [1, 3]]}}
HAMMING = {"kind": "code", "matrix": ["1101100", "1011010", "0111001"]}
WEATHER = {
    "kind": "hidden-markov",
    "states": ["a", "b"],
    "symbols": ["dry", "wet"],
    "initial": [0.5, 0.5],
    "transitions": [[0.9, 0.1], [0.2, 0.8]],
    "emissions": [[0.7, 0.3], [0.1, 0.9]],
    "seen": ["dry", "dry"],
}
LINKS = [
    {"kind": "convolutional", "generators": [7, 5]},
    {"kind": "convolutional", "generators": [1, 1], "bits": 1},
    {"kind": "convolutional", "generators": [171, 133], "terminated": False},
    {"kind": "convolutional", "generators": [3345, 3613], "bits": 100},
    {"kind": "isi", "taps": [3], "length": 1},
    {"kind": "isi", "taps": [1, 1, 1, 1, 1, 1, 1], "equalizer": "pairwise-bp"},
    {"kind": "isi", "taps": [0, 1, 0, 0, 1], "equalizer": "bp"},
    {"kind": "turbo"},
    {"kind": "turbo", "generators": [3, 2], "bits": 1},
    {"kind": "turbo", "generators": [3345, 3613], "bits": 8, "qpp": [3, 2]},
    {"kind": "turbo-equalization", "taps": [1]},
    {"kind": "turbo-equalization", "taps": [1, 1, 1, 1, 1, 1], "generators": [3, 2, 1, 3, 2, 1, 3, 2]},
    {"kind": "mimo", "tx": 1, "rx": 1, "modulation": "64qam"},
    {"kind": "mimo", "tx": 32, "rx": 32, "model": "m"},
    {"kind": "ldpc", "model": "m"},
]


def create_document(data):
    return YamlDocument(Path("model.yaml"), format_yaml(data))


def load_model(data):
    document = create_document(data)
    return read_model(document.data, document)


def export_figure(figure_type, model=None, settings=None, **state):
    """Return a figure's exported model, and a function that builds its scene."""
    figure = FIGURE_CLASSES[figure_type].model_validate(
        create_document({"type": figure_type, **(settings or {})}).data
    )
    context, figure_state = (
        EvaluationContext({"m": load_model(model)} if model else {}),
        figure.state_class(**state),
    )
    return figure.export_model(context, figure_state), lambda: figure.build_scene(context, figure_state)


def export_with_model(figure_type, model, settings=None, **state):
    return export_figure(figure_type, model, {"model": "m", **(settings or {})}, **state)[0]


def export_link(link, point, model=HAMMING):
    settings = {"links": [{"name": "A link", **link}], "points": {"from": point, "to": point, "step": 1}}
    return export_figure("lab", model, settings)[0]


def compute_marginals(exported):
    return JunctionTree(load_model(exported.model).graph).infer().marginals


@cache
def load_bundled_figures():
    lessons = load_course(BUNDLED_COURSE_DIRECTORY).iter_lessons()
    return [(lesson.context, figure) for lesson in lessons for figure in lesson.figures.values()]


@pytest.mark.parametrize("figure_type", FIGURE_CLASSES)
@pytest.mark.slow
def test_bundled_figures_export_small_valid_models(figure_type):
    for context, figure in load_bundled_figures():
        if figure.type == figure_type:
            exported = figure.export_model(context, figure.state_class())
            model = load_model(exported.model)
            assert len(build_factor_graph_panel(model.display_model).nodes) <= 250
            assert len(format_yaml(exported.model)) < 50_000
            assert "\n" not in exported.remark
            if exported.state is not None:
                default_figure = FIGURE_CLASSES[figure_type].model_validate({"model": "m"})
                assert default_figure.build_scene(
                    EvaluationContext({"m": model}), default_figure.parse_state(exported.state.to_token())
                )


def test_link_cases_cover_every_kind():
    assert {link["kind"] for link in LINKS} == set(LinkSettings.subclasses_by_kind)


@pytest.mark.parametrize("point", [-50, 3, 100])
@pytest.mark.parametrize("link", LINKS, ids=str)
def test_link_export_is_small_at_any_operating_point(link, point):
    assert len(load_model(export_link(link, point).model).display_model.graph.neighbors) <= 250


def test_loop_lab_exports_coupling_as_constant():
    settings = {"coupling": "w", "range": {"from": 1, "to": 9, "step": 1}}
    assert compute_marginals(export_with_model("loop-lab", PAIR, settings, coupling=5))["x1"][
        "0"
    ] == pytest.approx(6 / 10)


def test_views_export_replaces_observations():
    model = PAIR | {"observed": {"x1": 0}}
    assert compute_marginals(export_with_model("views", model, observed={"x2": "1"}))["x1"][
        "0"
    ] == pytest.approx(1 / 4)
    assert not load_model(export_with_model("views", model, observed={}).model).graph.evidence


def test_exported_state_contains_author_settings():
    regions = export_with_model("regions", PAIR, {"large": [["x1", "x2"]], "damping": 0.2}).state
    assert (regions.regions, regions.own, regions.damping) == ("own", (("x1", "x2"),), 0.2)
    assert export_with_model("elimination", PAIR, {"order": ["x2"]}).state.order == ("x2", "x1")
    assert export_with_model("traceback-stepper", PAIR, {"root": "x1"}).state.root == "x1"
    tree = export_with_model("computation-tree", PAIR, {"root": "x2", "follow": "x2"}, follow="x1").state
    assert (tree.root, tree.follow) == ("x2", "x1")
    ensemble = {"kind": "ensemble", "dv": 3, "dc": 6}
    noise = export_with_model(
        "density-evolution", ensemble, {"channel": "awgn", "noise": 0.85}, bec=0.3
    ).state
    assert (noise.channel, noise.awgn, noise.bec) == ("awgn", 0.85, 0.3)


def test_tanner_export_applies_flips_and_erasures():
    exported = export_with_model(
        "tanner", HAMMING, {"word": "1010101", "decoder": "min-sum"}, flipped=[2], erased=[3]
    )
    assert load_model(exported.model).settings.llrs == [-2, -2, 0, 2, -2, 2, -2]
    assert (exported.remark, exported.state.decoder, exported.state.flipped) == ("", "min-sum", None)


def test_peeling_export_clips_infinite_llrs():
    exported = export_with_model("tanner", HAMMING, {"word": "1010101", "decoder": "peeling", "erased": [1]})
    assert load_model(exported.model).settings.llrs == [0, 100, -100, 100, -100, 100, -100]
    assert "100" in exported.remark


@pytest.mark.parametrize(
    ("model", "key", "expected"),
    [
        (WEATHER, "seen", ["dry", "wet"]),
        ({"kind": "convolutional", "generators": [7, 5], "received": "11 10 11"}, "received", "10 10 11"),
        ({"kind": "convolutional", "generators": [3, 2], "llrs": [1, 2, 3, 4]}, "llrs", [1, -2, 3, 4]),
        ({"kind": "isi", "taps": [1, 0.5], "variance": 1, "samples": [1, 0.4]}, "samples", [1, -0.4]),
    ],
)
def test_trellis_export_includes_changed_observation(model, key, expected):
    assert (
        getattr(load_model(export_with_model("trellis", model, clicks={1: 1}).model).settings, key)
        == expected
    )


def test_bethe_curve_export_matches_closed_form_marginal():
    exported, _ = export_figure("bethe-curve", None, {"bits": 2}, coupling=0.5, field=0.1)
    weights = [math.exp(0.7), math.exp(-0.5), math.exp(-0.5), math.exp(0.3)]
    assert compute_marginals(exported)["x1"]["0"] == pytest.approx(sum(weights[:2]) / sum(weights))


def test_denoise_export_matches_figure_posterior():
    exported, build_scene = export_figure(
        "denoise", None, {"image": "XX.. XX.. ...X"}, noise=0.3, coupling=0.4
    )
    displayed = [cell.intensity for row in build_scene().main_panels[2].rows for cell in row]
    assert [p["1"] for p in compute_marginals(exported).values()] == pytest.approx(displayed)
    assert not exported.remark
    assert "6 by 6" in export_figure("denoise")[0].remark


def test_spin_glass_export_matches_figure_magnetizations():
    exported, build_scene = export_figure("spin-glass", None, {"size": 3}, temperature=0.7)
    displayed = [cell.intensity for row in build_scene().main_panels[2].rows for cell in row]
    assert [p["+1"] - p["-1"] for p in compute_marginals(exported).values()] == pytest.approx(
        displayed, abs=1e-3
    )


@pytest.mark.parametrize("modulation", ["qpsk", "16qam"])
def test_constellation_export_matches_map_detector(modulation):
    exported, build_scene = export_figure(
        "constellation", None, {"tx": 1, "rx": 2}, detector="map", modulation=modulation, snr=1
    )
    displayed = [
        float(cell.aria_label.split(": ")[1][:6])
        for row in build_scene().build_frame(1).panels[0].rows
        for cell in row
    ]
    real, imaginary = (list(p.values()) for p in compute_marginals(exported).values())
    # One antenna's two parts have orthogonal columns, and so are independent.
    assert np.outer(imaginary[::-1], real).ravel() == pytest.approx(displayed, abs=1e-3)


def test_large_constellation_exports_linear_model():
    exported, build_scene = export_figure("constellation", None, {"rx": 16}, snr=40)
    cells = [cell for grid in build_scene().build_frame(0).panels for row in grid.rows for cell in row]
    transmitted = np.array(
        [complex(cell.aria_label.split(",")[0]) for cell in cells if cell.style == "focus"]
    )
    means = [
        moments.mean.item()
        for moments in GaussianModel.require(load_model(exported.model)).gaussian_graph.marginals.values()
    ]
    assert means == pytest.approx(np.concatenate([transmitted.real, transmitted.imag]) / 10**0.5, abs=0.02)
    assert "Gaussian" in exported.remark


def test_tracker_export_matches_filter_estimate():
    exported, build_scene = export_figure("tracker", assume="faster", snr=5)
    last, filtered = (
        GaussianModel.require(load_model(exported.model)).gaussian_graph.marginals["x12"],
        build_scene().build_frame(12).panels[0].series[2],
    )
    assert last.mean.item() == pytest.approx(filtered.y[11], abs=1e-3)


def test_tracker_export_centers_gap_between_pilots():
    exported, _ = export_figure("tracker", gap=4)
    assert [sample == "missing" for sample in exported.model["samples"]] == [0] * 6 + [1] * 4 + [0] * 6
    assert "pilots 23 to 38" in exported.remark
    load_model(exported.model)


def test_em_export_observes_pilots():
    settings = {"taps": [1, 0.4, -0.2], "starts": {"flat": [0, 0, 0]}, "snr": 20}
    pilots = load_model(export_figure("em", None, settings, pilots=8)[0].model).graph.evidence
    blind = compute_marginals(export_figure("em", None, settings)[0])
    assert list(pilots) == [f"a{t}" for t in range(3, 11)]
    assert all(blind[name][bit] > 0.99 for name, bit in pilots.items())


def test_sudoku_export_has_unique_solution_as_marginals():
    exported, _ = export_figure("sudoku", None, {"puzzle": "." * 16}, puzzle=".2343.1221.3432.")
    assert "".join(max(p, key=p.get) for p in compute_marginals(exported).values()) == "1234341221434321"


def test_empty_sudoku_export_has_288_solutions():
    graph = load_model(export_figure("sudoku", None, {"puzzle": "." * 16})[0].model).graph
    assert math.exp(JunctionTree(graph).infer().log_z) == pytest.approx(288)


@pytest.mark.parametrize("entries", [[], [(0, 0)], [(0, 0), (0, 1), (1, 1)]])
def test_sparsity_export_has_edge_for_each_enabled_entry(entries):
    exported, _ = export_figure("sparsity", None, {"H": [[2, 0], [3, 4]]}, entries=entries)
    graph = load_model(exported.model).display_model.graph
    edges = {(f, x) for f in graph.factors if f[0] == "f" for x in graph.neighbors[f]}
    assert edges == {(f"f{a + 1}", f"x{i + 1}") for a, i in entries}


def test_chain_cost_export_truncates_large_chain():
    exported, _ = export_figure("chain-cost", length=100, states=64)
    assert list(map(len, load_model(exported.model).graph.variables.values())) == [64] * 5
    assert "from 100 variables to 5" in exported.remark


@pytest.mark.parametrize(("measurements", "rows"), [(100, 2), (400, 8)])
def test_amp_export_preserves_measurement_ratio(measurements, rows):
    assert np.shape(load_model(export_figure("amp", measurements=measurements)[0].model).settings.H)[:2] == (
        rows,
        10,
    )


def test_long_code_export_preserves_degree_distribution():
    long_code = {"kind": "code", "peg": {"n": 192, "checks": 96, "degrees": {2: 144, 6: 48}}}
    code = CodeModel.require(load_model(export_link({"kind": "ldpc", "model": "m"}, 2, long_code).model)).code
    assert sorted(code.matrix.sum(axis=0)) == [2] * 72 + [6] * 24
    assert len(code.checks) == 48


@pytest.mark.parametrize(("dv", "dc"), [(3, 6), (3, 4), (2, 7), (4, 20)])
def test_finite_length_export_samples_from_ensemble(dv, dc):
    model = load_model(export_with_model("finite-length", {"kind": "ensemble", "dv": dv, "dc": dc}).model)
    matrix = CodeModel.require(model).code.matrix
    assert (set(matrix.sum(axis=0)), set(matrix.sum(axis=1))) == ({dv}, {dc})
    assert set(model.settings.llrs) == {0, 100}


def test_turbo_export_has_one_configuration_per_message():
    exported = export_link({"kind": "turbo"}, 10)
    graph = load_model(exported.model).graph
    assert [len(graph.neighbors[f"u{t}"]) for t in range(1, 10)] == [2] * 6 + [1] * 3
    assert all(max(p.values()) > 0.999 for p in compute_marginals(exported).values())
    support = graph.with_tables({name: factor.table > 0 for name, factor in graph.factors.items()})
    assert math.exp(JunctionTree(support).infer().log_z) == pytest.approx(2**6)


def test_turbo_equalization_export_decodes_to_codeword():
    marginals = compute_marginals(export_link({"kind": "turbo-equalization", "taps": [0.4, 0.8, 0.4]}, 10))
    assert all(max(p.values()) > 0.99 for p in marginals.values())
    message, word = (
        [round(marginals[f"{v}{t + 1}"]["1"]) for t in range(n)] for v, n in (("u", 6), ("c", 16))
    )
    parities = [np.convolve(message, taps) % 2 for taps in ([1, 1, 1], [1, 0, 1])]
    assert word == [parities[j][t] for t, j in product(range(8), range(2))]
