"""One small network in every format, valid and corrupted."""

import random
import re
import tracemalloc

import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.engine.graphs.discrete import Factor, FactorGraph
from factortutor.formats.files import load, parse, save, to_yaml
from factortutor.markup.diagnostics import FileError

TABLE = [[[0.1, 0.9], [0.2, 0.8], [0.3, 0.7]], [[0.4, 0.6], [0.55, 0.45], [0.0, 1.0]]]  # p(c | a, b)
TEXTS = {
    "uai": """BAYES
3
2 3 2
3
1 0
1 1
3 0 1 2
2 0.25 0.75
3 0.5 0.3 0.2
12
0.1 0.9 0.2 0.8 0.3 0.7
0.4 0.6 0.55 0.45 0 1
""",
    "fg": """# three factors
3

1 0 2 2  0 0.25  1 0.75
1 1 3 3  0 0.5  1 0.3  2 0.2
3
0 1 2
2 3 2
11
0 0.1  1 0.4  2 0.2  3 0.55  4 0.3
6 0.9  7 0.6  8 0.8  9 0.45  10 0.7  11 1
""",
    "bif": """network "a test" { property note = "a; b }"; }
variable a { type discrete [ 2 ] { x, y }; }
variable b { type discrete [ 3 ] { p, q, r }; } // a comment
variable c { type discrete [ 2 ] { u, v }; } /* another */
probability ( a ) { table 0.25, 0.75; }
probability ( b ) { table 0.5, 0.3, 0.2; }
probability ( c | a, b ) {
  (y, r) 0, 1;
  (x, p) 0.1, 0.9; (y, p) 0.4, 0.6;
  (x, q) 0.2, 0.8; (y, q) 0.55, 0.45;
  (x, r) 0.3, 0.7;
}
""",
    "xml": """<?xml version="1.0" encoding="US-ASCII"?>
<!DOCTYPE BIF [<!ELEMENT BIF (NETWORK)*>]>
<BIF VERSION="0.3"><NETWORK><NAME>Réseau</NAME>
<VARIABLE TYPE="nature"><NAME>a</NAME><OUTCOME>x</OUTCOME><OUTCOME>y</OUTCOME></VARIABLE>
<VARIABLE><NAME>b</NAME><OUTCOME>p</OUTCOME><OUTCOME>q</OUTCOME><OUTCOME>r</OUTCOME></VARIABLE>
<VARIABLE><NAME> c </NAME><OUTCOME>u</OUTCOME><OUTCOME>v</OUTCOME></VARIABLE>
<DEFINITION><FOR>a</FOR><TABLE>0.25 0.75</TABLE></DEFINITION>
<DEFINITION><FOR>b</FOR><TABLE>0.5 0.3 0.2</TABLE></DEFINITION>
<DEFINITION><FOR>c</FOR><GIVEN>a</GIVEN><GIVEN>b</GIVEN>
<TABLE>0.1 0.9 0.2 0.8 0.3 0.7 0.4 0.6 0.55 0.45 0 1</TABLE></DEFINITION>
</NETWORK></BIF>
""",
}
ROWS = TEXTS["bif"][TEXTS["bif"].index("(y, r)") : -2]


def parse_with_replacement(extension, old, new):
    assert old in TEXTS[extension]
    return parse(TEXTS[extension].replace(old, new), f"m.{extension}")


def list_tables(graph):
    return [factor.table.tolist() for factor in graph.factors.values()]


def describe_graph(graph):
    scopes = [(name, factor.scope) for name, factor in graph.factors.items()]
    return list(graph.variables.items()), scopes, list_tables(graph), dict(graph.evidence)


@pytest.mark.parametrize(
    ("extension", "old", "new"),
    [
        *((extension, "\n", newline) for extension in TEXTS for newline in ("\n", "\r\n", "\r", " \t\n\n")),
        ("uai", "BAYES", "\ufeff# a network\nMarkov"),
        ("uai", "0.25", "+2.5E-1"),
        ("bif", ",", " "),
        ("bif", "( c | a, b )", '("c" "a" "b")'),
        ("bif", "(x, r)", "default"),
        ("bif", ROWS, "table 0.1 0.2 0.3 0.4 0.55 0  0.9 0.8 0.7 0.6 0.45 1;"),
        ("bif", "  (y, r)", "property no semicolon\n (y, r)"),
        ("bif", "x,", "very low,"),
        ("xml", "TABLE", "table"),
        ("xml", ">x<", ">&lt;5<"),
    ],
)
def test_syntax_variants_give_same_tables(extension, old, new):
    assert list_tables(parse_with_replacement(extension, old, new)) == [[0.25, 0.75], [0.5, 0.3, 0.2], TABLE]


@pytest.mark.parametrize(
    ("extension", "old", "new", "line", "cause"),
    [
        ("uai", "BAYES", "3", 1, "MARKOV or BAYES"),
        ("uai", "2 3 2", "2 0 2", 3, "no states"),
        ("uai", "2 3 2", "2 3 99999999999", 3, "limit"),
        ("uai", "3 0 1 2", "3 0 1 3", 7, "no variable 3"),
        ("uai", "3 0 1 2", "3 0 0 2", 7, "twice"),
        ("uai", "1 1\n", "1 0\n", 6, "own child"),
        ("uai", "1 0\n", "2 2 0\n", 5, "cycles"),
        ("uai", "3\n1 0\n1 1", "2\n1 0", 3, "Variable 1 has no table"),
        ("uai", "12", "11", 10, "12 entries, not 11"),
        ("uai", "0.25 ", "", 8, "sum to 3.75"),
        ("uai", "0.4 0.6", "0.4 0.9", 12, "sum to 1.3"),
        ("uai", " 0 1\n", " 0\n", 12, "cut short"),
        ("uai", " 0 1\n", " 0 1\n7", 13, "goes on"),
        ("uai", "1 0\n1 1\n3 0 1 2", "1 0 # a\n1 1 # b\n3 0 1 2 # c", 5, "pyAgrum"),
        *(
            (extension, "0.55", entry, line, cause)
            for extension, line in {"uai": 12, "fg": 10, "bif": 10, "xml": 10}.items()
            for entry, cause in {
                "-0.55": "negative",
                "nan": "finite",
                "inf": "finite",
                "0.5_5": "finite",
                "1e999": "outside",
                "1e-999": "outside",
            }.items()
        ),
        ("fg", "2 3 2\n", "2 2 2\n", 8, "2 states here and 3 above"),
        ("fg", "11 1", "12 1", 11, "0 to 11"),
        ("fg", "11 1", "10 1", 11, "twice"),
        ("fg", "\n11\n", "\n13\n", 9, "only 12"),
        ("fg", "\n11\n", "\n10\n", 11, "goes on"),
        ("bif", "[ 3 ]", "[ 4 ]", 3, "4 states but lists 3"),
        ("bif", "p, q", "p, p", 3, "different name"),
        ("bif", "variable b", "variable a", 3, "twice"),
        ("bif", "another */", "another", 4, "never closed"),
        ("bif", "| a, b", "| a, d", 7, "no variable 'd'"),
        ("bif", "c | a, b", "c, a | b", 7, "one variable"),
        ("bif", "( b )", "( a )", 6, "already"),
        ("bif", "( a )", "( a | c )", 5, "a → c → a"),
        ("bif", "(x, r)", "(x, s)", 11, "no state of 'b' called 's'"),
        ("bif", "(x, r)", "(x)", 11, "1 state"),
        ("bif", "(x, r)", "(x, q)", 11, "earlier row"),
        ("bif", "(x, r) 0.3, 0.7;", "", 7, "a = x, b = r are missing"),
        ("bif", "0.3, 0.7", "0.3, 0.07", 11, "a = x, b = r sum to 0.37"),
        ("bif", "0.3, 0.7", "0,3, 0,7", 11, "2 probabilities here, not 4"),
        ("bif", "0, 1;", "0, 1", 9, "`;`"),
        ("bif", "(y, r)", "property function max; (y, r)", 8, "noisy-max"),
        ("bif", ROWS, "table 0.1 0.9 0.2 0.8 0.3 0.7 0.4 0.6 0.55 0.45 0 1;", 8, "their order"),
        ("xml", "<!ELEMENT BIF (NETWORK)*>", '<!ENTITY x "y">', 2, "entities"),
        ("xml", ">x<", ">&x;<", 4, "undefined entity"),
        ("xml", '"0.3"', '"0.2"', 3, "0.3"),
        ("xml", "nature", "decision", 4, "decision"),
        ("xml", "<FOR>b</FOR>", "", 8, "one <FOR>"),
        ("xml", "<GIVEN>a</GIVEN>", "", 10, "6 probabilities here, not 12"),
    ],
)
def test_invalid_file_error_has_line_and_cause(extension, old, new, line, cause):
    with pytest.raises(FileError, match=cause) as error_info:
        parse_with_replacement(extension, old, new)
    assert [diagnostic.line for diagnostic in error_info.value.diagnostics] == [line]
    assert error_info.value.code != InputError.default_code


@pytest.mark.parametrize("extension", TEXTS)
def test_truncation_at_any_offset_is_rejected(extension):
    for length in range(len(TEXTS[extension]) - 1):
        with pytest.raises(FileError):
            parse(TEXTS[extension][:length], f"m.{extension}")


@pytest.mark.parametrize("extension", TEXTS)
@pytest.mark.slow
def test_random_mutation_raises_only_file_error(extension):
    rng, tokens = random.Random(0), re.findall(r"[\w.]+|.", TEXTS[extension], re.DOTALL)
    for _ in range(500):
        mutated = list(tokens)
        for _ in range(rng.randint(1, 3)):
            mutated[rng.randrange(len(tokens))] = rng.choice([*tokens, "", "1e308", "²", "\0", "9" * 5000])
        try:
            parse("".join(mutated), f"m.{extension}")
        except FileError:
            continue


@pytest.mark.parametrize("extension", TEXTS)
def test_entry_limit_applies_to_all_tables(extension):
    parse(TEXTS[extension], f"m.{extension}", limit=17)
    with pytest.raises(FileError, match="limit of 16 entries"):
        parse(TEXTS[extension], f"m.{extension}", limit=16)


def test_oversized_model_is_rejected_before_allocation():
    tracemalloc.start()
    with pytest.raises(FileError, match="limit"):
        parse("2  2 0 1 5000 5000 0  2 0 1 5000 5000 0", "m.fg", limit=30_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000


def test_factor_name_does_not_collide_with_variable():
    graph = parse(re.sub(r"\bb\b", "p_a", TEXTS["bif"]), "m.bif")
    assert len(graph.neighbors) == 6


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((text, {}) for text in ("0", "1\n0", "# a=x")),
        *(
            (text, {"b": "r"})
            for text in ("1 1 2", "1\n1 2", "1\n1 1 2", "1 1 1 2", "b = r # seen", "b=r\nb=r")
        ),
        *(
            (text, {"a": "y", "c": "v"})
            for text in ("2 0 1 2 1", "2\n0 1\n2 1", "1\n2 2 1 0 1", "c=v\r\n\r\na=y")
        ),
    ],
)
def test_evidence_accepts_names_or_indices(text, expected):
    assert parse(TEXTS["bif"], "m.bif", text).evidence == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2\n0\n1 2 1", ":1:1: .*2 samples"),
        ("2\n1 0 1\n1 2 1", "2 samples"),
        ("", "is empty"),
        ("1 0", "empty sample or half"),
        ("2 0 1 2", "4 numbers.* 3 follow"),
        ("1\n3 0", ":2:1: There is no variable 3"),
        ("1 0 2", "no state 2"),
        ("2 0 0 0 1", "both 'x' and 'y'"),
        ("a=x\nd=u", ":2:1: There is no variable 'd'"),
        ("a=x\n\nb=", ":3:1: There is no state"),
        ("a=x\nb r", ":2:1: .*name=state"),
        ("a: x", "name=state"),
    ],
)
def test_invalid_evidence_is_rejected(text, cause):
    with pytest.raises(FileError, match=cause):
        parse(TEXTS["bif"], "m.bif", text)


def test_evidence_index_that_is_also_a_name_is_rejected():
    model = "1  2 1 2  2 2  1 0 1"
    assert parse(model, "m.fg", "1=0").evidence == {"1": "0"}
    with pytest.raises(FileError, match="name or its position"):
        parse(model, "m.fg", "1 1 0")


@pytest.fixture
def edge_case_graph():
    names = [
        "0110",
        "no",
        "null",
        "~",
        "it's",
        "a: b",
        "a #b",
        "0,5",
        "$x",
        "\\alpha",
        " é ",
        "<<",
        "*a",
        "[",
        "1e999",
    ]
    factors = {f"{name}.": Factor([name], np.arange(len(names)) / 7) for name in names}
    factors["pair"] = Factor(["no", "0110"], np.random.default_rng(0).random((len(names),) * 2) ** 40)
    factors |= {"constant": Factor([], 5e-324), "large": Factor(["lone"], [1.7e308])}
    return FactorGraph(dict.fromkeys(names, names) | {"lone": [0]}, factors, {"no": "~", "<<": "null"})


def test_yaml_round_trip_preserves_names_and_digits(edge_case_graph, tmp_path):
    save(edge_case_graph, tmp_path / "m.yaml")
    assert describe_graph(load(tmp_path / "m.yaml")) == describe_graph(edge_case_graph)


def test_uai_round_trip_preserves_digits_and_indexes_names(edge_case_graph, tmp_path):
    save(edge_case_graph, tmp_path / "m.uai")
    graph = load(tmp_path / "m.uai", tmp_path / "m.uai.evid")
    assert list_tables(graph) == list_tables(edge_case_graph)
    assert (graph.factors["f15"].scope, graph.evidence) == (("1", "0"), {"1": "3", "11": "2"})


@pytest.mark.parametrize("name", ["", "x" * 61, "two\nlines", "e\u0301"])
def test_unrepresentable_yaml_name_is_rejected(name):
    with pytest.raises(InputError, match="Rename") as error_info:
        to_yaml(FactorGraph({name: [0]}, {}))
    assert error_info.value.code == "invalid-yaml-name"


def test_unknown_extension_and_missing_directory_are_reported(edge_case_graph, tmp_path):
    with pytest.raises(FileError, match=r"\.uai, \.bif"):
        load(tmp_path / "m.model")
    with pytest.raises(InputError, match="YAML or UAI"):
        save(edge_case_graph, tmp_path / "m.bif")
    with pytest.raises(InputError, match="cannot be written"):
        save(edge_case_graph, tmp_path / "absent/m.uai")
