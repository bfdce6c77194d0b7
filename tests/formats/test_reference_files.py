"""Published model files give their published results."""

import math
import re

import numpy as np
import pytest

from factortutor.common.errors import ImpossibleEvidenceError
from factortutor.engine.exact.junction_tree import JunctionTree
from factortutor.formats.files import load
from factortutor.markup.diagnostics import FileError

COMPETITION_MODELS = (
    "Alchemy_11 CSP_12 DBN_11 Grids_12 ObjectDetection_11 Pedigree_12 Promedus_24 Promedus_30 Segmentation_11"
)


@pytest.fixture
def reference_directory(shared_directory):
    return shared_directory / "reference"


def compute_first_state_probabilities(graph):
    return [next(iter(marginal.values())) for marginal in JunctionTree(graph).infer().marginals.values()]


@pytest.mark.parametrize("name", COMPETITION_MODELS.split())
@pytest.mark.slow
def test_competition_models_match_published_marginals_and_z(reference_directory, name):
    path = reference_directory / f"uai/{name}.uai"
    result = JunctionTree(load(path, f"{path}.evid")).infer()
    actual = [
        len(result.marginals),
        *(x for marginal in result.marginals.values() for x in (len(marginal), *marginal.values())),
    ]
    published = [float(token) for token in path.with_suffix(".uai.MAR").read_text().split()[1:]]
    assert actual == pytest.approx(published, abs=1e-5, rel=0)
    assert f"{result.log_z / math.log(10):.6g}" == path.with_suffix(".uai.PR").read_text().split()[1]


def test_evidence_is_read_with_and_without_sample_count(reference_directory):
    family = reference_directory / "uai/uai2012_Family2Dominant.1.5loci.uai"
    evidence = load(family, f"{family}.evid").evidence
    assert (len(evidence), evidence["10"], evidence["380"]) == (37, "0", "1")
    cancer = load(
        reference_directory / "uai/merlin_cancer.uai", reference_directory / "uai/merlin_cancer.evid"
    )
    assert cancer.evidence == {"1": "0"}
    assert JunctionTree(cancer).infer().log_z == pytest.approx(math.log(0.2 * 0.8 + 0.8 * 0.2))


def test_libdai_grid_matches_published_exact_marginals(reference_directory):
    row = (reference_directory / "libdai/testfast.out").read_text().split("EXACT")[1].split("JTREE")[0]
    published = {
        name: [float(p), float(q)] for name, p, q in re.findall(r"x(\d+)\}, \((\S+), (\S+)\)\)", row)
    }
    result = JunctionTree(load(reference_directory / "libdai/testfast.fg")).infer()
    assert {
        name: [float(f"{p:.3e}") for p in marginal.values()] for name, marginal in result.marginals.items()
    } == published
    assert result.log_z == pytest.approx(14.328233, abs=5e-7)


def test_libdai_zero_entries_are_preserved(reference_directory):
    assert compute_first_state_probabilities(
        load(reference_directory / "libdai/zeroes1.fg")
    ) == pytest.approx([0, 2 / 3, 4 / 9])


@pytest.mark.parametrize(
    ("file", "names"),
    [
        ("bif/asia.bif", "tub lung either dysp"),
        ("bif/agrum_asia.bif", "tuberculosis lung_cancer tuberculos_or_cancer dyspnoea"),
        ("uai/merlin_ChestClinic.uai", "4 2 5 7"),
    ],
)
def test_asia_matches_manual_marginals_in_every_format(reference_directory, file, names):
    tub, lung, dyspnoea = 0.01 * 0.05 + 0.99 * 0.01, (0.1 + 0.01) / 2, 0
    for cancer, bronchitis in ((0.1, 0.6), (0.01, 0.3)):  # smokers, and the others
        either = 1 - (1 - tub) * (1 - cancer)
        dyspnoea += (
            np.array([either, 1 - either]) @ [[0.9, 0.7], [0.8, 0.1]] @ [bronchitis, 1 - bronchitis] / 2
        )
    graph = load(reference_directory / file)
    probabilities = dict(zip(graph.variables, compute_first_state_probabilities(graph), strict=True))
    assert [probabilities[name] for name in names.split()] == pytest.approx(
        [tub, lung, 1 - (1 - tub) * (1 - lung), dyspnoea]
    )


def test_impossible_evidence_from_file_is_reported(reference_directory, write_course_file):
    graph = load(
        reference_directory / "bif/asia.bif",
        write_course_file("either=yes\nlung=no\ntub=no\n", "evidence.txt"),
    )
    with pytest.raises(ImpossibleEvidenceError):
        JunctionTree(graph).infer()


def test_dog_network_matches_manual_marginal(reference_directory):
    expected = 0.01 * (0.15 * 0.99 + 0.85 * 0.97) + 0.99 * (0.15 * 0.9 + 0.85 * 0.3)
    assert compute_first_state_probabilities(load(reference_directory / "bif/agrum_dog.bifxml"))[
        2
    ] == pytest.approx(expected)


def test_state_names_may_contain_operators(reference_directory, write_course_file):
    graph = load(
        reference_directory / "bif/child.bif",
        write_course_file("CO2Report=>=7.5\nChestXray = Asy/Patch", "evidence.txt"),
    )
    assert graph.evidence == {"CO2Report": ">=7.5", "ChestXray": "Asy/Patch"}


@pytest.mark.parametrize(
    ("name", "cause"), [("carpo", ":504:3: .*noisy-max"), ("BIFReader_file3", ":58:3: .*12 .* not 10")]
)
def test_incomplete_tables_are_rejected(reference_directory, name, cause):
    with pytest.raises(FileError, match=cause):
        load(reference_directory / f"bif/agrum_{name}.bif")
