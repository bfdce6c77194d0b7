"""Bayesian networks as other programs export them."""

import gzip
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import factortutor as ft
from factortutor.cli import main
from factortutor.playground.document import parse_model_document
from factortutor.playground.importing import import_file

# P(x) = (0.2, 0.8), so P(y = u) = 0.2 · 0.9 + 0.8 · 0.3 = 0.42, and P(x = a | y = u) = 0.18 / 0.42.
BIF = """variable X { type discrete [ 2 ] { A, B }; }
variable y { type discrete [ 2 ] { u, v }; PROPERTY }
probability ( X ) { table 0.2, 0.8; }
probability ( y | X ) { ( A ) 0.9, 0.1; ( B ) 0.3, 0.7; }
"""
XML = """<?xml version="1.0" encoding="ENCODING"?>
<BIF VERSION="0.3"><NETWORK>
<VARIABLE><NAME>x</NAME><OUTCOME>café</OUTCOME><OUTCOME>b</OUTCOME></VARIABLE>
<VARIABLE><NAME>y</NAME><OUTCOME>u</OUTCOME><OUTCOME>v</OUTCOME><PROPERTY>observed u</PROPERTY></VARIABLE>
<DEFINITION><FOR>x</FOR><TABLE>0.2 0.8</TABLE></DEFINITION>
<DEFINITION><FOR>y</FOR><GIVEN>x</GIVEN><TABLE>0.9 0.1 0.3 0.7</TABLE></DEFINITION>
</NETWORK></BIF>
"""
UAI = "BAYES\n2\n2 2\n2\n1 0\n2 0 1\n2\n0.2 0.8\n4\n0.9 0.1 0.3 0.7\n"


def build_bif(name="x", states=("a", "b"), statement=""):
    text = BIF.replace("A", states[0]).replace("B", states[1])
    return text.replace("X", name).replace("PROPERTY", statement).encode()


@pytest.fixture
def save_file(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "statement", ['property "observed u" ;', "property observed u;", 'property observed = "u";']
)
def test_bif_observed_property_is_evidence(statement, save_file):
    graph = ft.load(save_file("m.bif", build_bif(statement=statement)))
    assert ft.infer(graph).marginals["x"]["a"] == pytest.approx(3 / 7)


def test_evidence_file_overrides_observed_property(save_file):
    model = save_file("m.bif", build_bif(statement="property observed u;"))
    assert ft.load(model, save_file("e.txt", b"y=v")).evidence == {"y": "v"}


@pytest.mark.parametrize(
    ("name", "states"),
    [("x", ("(0, 5]", "(5, inf)")), ("x", ("[0,1)", "f(1)")), ("rain fall", "ab"), ("rain (mm)", "ab")],
)
def test_bif_names_may_have_spaces_and_brackets(name, states, save_file):
    marginals = ft.infer(ft.load(save_file("m.bif", build_bif(name, states)))).marginals
    assert marginals[name] == pytest.approx({states[0]: 0.2, states[1]: 0.8})
    assert marginals["y"]["u"] == pytest.approx(0.42)


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "windows-1252", "UTF-16", "UTF-8"])
def test_xmlbif_uses_declared_encoding_and_observed_property(encoding, save_file):
    content = XML.replace("ENCODING", encoding).encode(encoding)
    uploaded = import_file(
        parse_model_document("{kind: code, hamming: 2}"), "m.xml.gz", gzip.compress(content)
    )
    for graph in (ft.load(save_file("m.xml", content)), uploaded.graph):
        assert ft.infer(graph).marginals["x"]["café"] == pytest.approx(3 / 7)


def test_infer_reads_gzipped_uai_and_evidence_with_c_comments(save_file):
    model = save_file("m.uai.gz", gzip.compress(f"c a network\nc\n{UAI}c the end\n".encode()))
    evidence = save_file("m.evid.gz", gzip.compress(b"c y = u\n1 1 0\n"))
    result = CliRunner().invoke(main, ["infer", str(model), "--evidence", str(evidence), "--json"])
    assert json.loads(result.stdout)["marginals"]["0"]["0"] == pytest.approx(3 / 7)


def test_variable_named_c_is_not_a_comment_in_evidence(save_file):
    model = save_file("m.bif", build_bif("c"))
    assert ft.load(model, save_file("e.txt", b"c = b\n")).evidence == {"c": "b"}


def test_size_limit_applies_after_decompression(save_file):
    path = save_file("m.bif.gz", gzip.compress(build_bif() + b" " * 2000))
    assert len(ft.load(path, size=3000).variables) == 2
    with pytest.raises(ft.InputError, match="limit of 1,000 bytes"):
        ft.load(path, size=1000)


INVALID_FILES = {
    "pgmpy.uai": (UAI.replace("0.9 0.1 0.3 0.7", "0.9 0.3 0.1 0.7").encode(), "child runs slowest.*BIF"),
    "m.net": (b"net {}", "Hugin.*BIF"),
    "m.xdsl": (b"<smile/>", "GeNIe.*BIF"),
    "old.xml": (b'<?XML VERSION="1.0"?>\n<BIF/>', "older version.*XMLBIF 0.3"),
    "encoding.xml": (XML.encode("latin-1"), "encoding"),
    "observed.bif": (build_bif(statement="property observed w;"), "observed as 'w'"),
}


@pytest.mark.parametrize("name", INVALID_FILES)
def test_invalid_file_error_names_cause(name, save_file):
    content, cause = INVALID_FILES[name]
    with pytest.raises(ft.InputError, match=rf":\d+:\d+: .*{cause}") as error_info:
        ft.load(save_file(name, content))
    assert "MARKOV" not in str(error_info.value)


@pytest.mark.slow
def test_importing_readers_does_not_import_scipy():
    script = "import sys, factortutor.playground.importing; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
