import codecs
import unicodedata

import pytest

from factortutor.markup.diagnostics import FileError
from factortutor.markup.document import YamlDocument

TEXT = "title: Café\nstates: [0110, 00, on, no, 1e-3, null, ~, 1_000, 12:30]\ntext: |\n  one\n  two\n"
EXPECTED_DATA = {
    "title": "Café",
    "states": ["0110", "00", "on", "no", "1e-3", "null", "~", "1_000", "12:30"],
    "text": "one\ntwo\n",
}


def read_document(tmp_path, content):
    (path := tmp_path / "a.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return YamlDocument.read_file(path)


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        unicodedata.normalize("NFD", TEXT),
        f"%YAML 1.1\n---\n{TEXT}...\n",
        f"---\n{TEXT}---\n",
    ],
    ids=["clean", "bom", "crlf", "cr", "decomposed", "markers", "fences"],
)
def test_scalars_stay_text_in_any_file_format(tmp_path, content):
    assert read_document(tmp_path, content).data == EXPECTED_DATA


def test_aliases_and_merge_keys_are_resolved(tmp_path):
    assert read_document(tmp_path, "a: &x {p: 1, q: 2}\nb: {q: 3, <<: *x}\n").data["b"] == {
        "p": "1",
        "q": "3",
    }


def test_columns_count_characters_not_bytes(tmp_path):
    diagnostic = read_document(tmp_path, "é: 😀\nk: [éé, here]\n").build_diagnostic(("k", 1), "")
    assert (diagnostic.line, diagnostic.column) == (2, 9)


def test_valid_escapes_and_compact_lists_have_no_diagnostics(tmp_path):
    assert (
        read_document(
            tmp_path, r'a: "one\ntwo \"q\" \\alpha \u00e9"' + "\nb: [[0,1], [1,0]] #note\n"
        ).diagnostics
        == []
    )


EXPONENTIAL_ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{k + 1}: &a{k + 1} [{f'*a{k}, ' * 9}]\n" for k in range(20)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a: " + "x" * 1_000_000, "limit of 1,000,000"),
        ("a: " + "[" * 100_000, "32 levels"),
        ("a0: &a0 [x]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}]\n" for k in range(40)), "32 levels"),
        (EXPONENTIAL_ALIASES, "aliases written out"),
        ("a: &a [*a]", "refers to no"),
        (TEXT.encode("cp1252"), "1:1: This file is not UTF-8"),
        (TEXT.encode("utf-16"), "not UTF-8"),
        ("a: 1\nb: \x07", "2:4: This line holds the invisible"),
        ("# nothing\n", "empty"),
        ("a: 1\n---\nb: 2\n", "3:1: A second document"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_unreadable_file_error_gives_cause(tmp_path, content, message):
    with pytest.raises(FileError, match=message):
        read_document(tmp_path, content)
