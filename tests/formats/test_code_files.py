"""Parity-check matrices in files."""

import io

import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.formats.code_files import load_code, parse_code, to_alist
from factortutor.markup.diagnostics import FileError
from factortutor.telecom.codes import ParityCode

H = [[1, 1, 0, 1], [0, 1, 1, 0]]
ALIST = "4 2\n2 3\n1 2 1 1\n3 2\n1\n1 2\n2\n1\n1 2 4\n2 3\n"
PADDED = "4 2\n2 3\n1 2 1 1\n3 2\n1 0\n1 2\n2 0\n1 0\n1 2 4\n2 3 0\n"


@pytest.mark.parametrize("name", ["h.alist", "h.txt"])
@pytest.mark.parametrize(
    "text",
    [
        ALIST,
        PADDED,
        "\ufeff# 7 bits? No\n\n" + ALIST.replace(" ", "\t").replace("\n", " # note\r\n"),
        ALIST.replace("1 2 1 1", "1 2\n1 1").rstrip(),
    ],
)
def test_alist_variants_give_same_matrix(text, name):
    assert parse_code(text, name).matrix.tolist() == H


@pytest.mark.parametrize(
    "text", ["1101\n0110", "# H\n1 1 0 1\r\n\r\n0 1 1 0\r\n", "1,1,0,1\n,,,\n0;1;1;0;", "11 01\n01 10"]
)
def test_row_variants_give_same_matrix(text):
    assert parse_code(text, "h.txt").matrix.tolist() == H


def test_numpy_savetxt_output_is_read():
    np.savetxt(text := io.StringIO(), H)
    assert parse_code(text.getvalue(), "h.txt").matrix.tolist() == H


def test_binary_looking_counts_are_detected_as_alist():
    code = ParityCode(100, [range(100)] + [[k] for k in range(9)])
    assert parse_code(to_alist(code), "h.txt").checks == code.checks


def test_qc_shifts_right_and_punctures_zero_columns():
    code = parse_code("2 1 3\n\n1 0\n\n1 0\n", "h.QC")
    assert code.matrix.tolist() == [[0, 1, 0, 1, 0, 0], [0, 0, 1, 0, 1, 0], [1, 0, 0, 0, 0, 1]]
    assert code.punctured == (3, 4, 5)
    with pytest.raises(InputError, match="puncturing"):
        to_alist(code)


def test_alist_is_written_padded():
    assert to_alist(ParityCode.of_matrix(H)) == PADDED


def test_alist_round_trips_with_and_without_padding():
    rng = np.random.default_rng(1)
    for _ in range(100):
        matrix = (rng.random(rng.integers(1, 7, 2)) < rng.random()).astype(int)
        lines = to_alist(ParityCode.of_matrix(matrix)).splitlines()
        unpadded_lines = [" ".join(token for token in line.split() if token != "0") for line in lines[4:]]
        for text in ("\n".join(lines), "\n".join(lines[:4] + unpadded_lines)):
            assert parse_code(text, "h.alist").matrix.tolist() == matrix.tolist()


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("h.alist", "# nothing\n", 1, "empty"),
        ("h.alist", ALIST[:-4], 9, "ends before the bits of check 2"),
        ("h.alist", ALIST + "1 2\n", 11, "goes on"),
        ("h.alist", ALIST.replace("4 2", "4 2 16"), 1, "GF(16)"),
        ("h.alist", ALIST.replace("4 2", "4000000000 2"), 1, "limit"),
        ("h.alist", ALIST.replace("1 2 1 1", "1 2 1"), 3, "degrees of 4 bits"),
        ("h.alist", ALIST.replace("1 2 1 1", "1 5 1 1"), 3, "largest"),
        ("h.alist", ALIST.replace("1 2 4", "1 2"), 9, "degree of check 1 is 3"),
        ("h.alist", ALIST.replace("1 2 4", "0 1 3"), 9, "numbered from 1"),
        ("h.alist", ALIST.replace("1 2 4", "1 2 5"), 9, "no bit 5"),
        ("h.alist", ALIST.replace("1 2 4", "1 2 2"), 9, "twice"),
        ("h.alist", ALIST.replace("1 2 4", "1 2 x"), 9, "'x' is not a whole number"),
        ("h.alist", ALIST.replace("1 2 4", "1 2 3"), 8, "bit 4 has check 1"),
        ("h.alist", ALIST.replace("3 2", "3 3").replace("4\n2 3", "4\n2 3 4"), 10, "check 2 has bit 4"),
        ("h.qc", "2 1\n0 1", 1, "3 numbers, not 2"),
        ("h.qc", "2 1 0\n0 1", 1, "1 or more"),
        ("h.qc", "2 1 999999999\n0 1", 1, "limit"),
        ("h.qc", "2 2 3\n0 1\n-2 0", 3, "Change -2"),
        ("h.qc", "2 2 3\n0 1\n2", 3, "2 numbers, not 1"),
        ("h.qc", "2 1 3\n0 1\n2 0", 3, "puncturing"),
        ("h.qc", "2 1 3\n0 1\n0 0", 3, "Every bit is punctured"),
        ("h.txt", "1101\n\n011", 3, "3 entries, and the first has 4"),
        ("h.txt", "1101\n0120", 2, "Remove '2'"),
        ("h.txt", "1 0\n1 0.1", 2, "Remove '.'"),
        ("h.csv", "1,,1\n1,1,", 1, "empty cell"),
        ("h.csv", "1,0,1\n#DIV/0!,1,1", 2, "spreadsheet"),
        ("h.txt", "1 1 0; 0 1 1", 1, "line of its own"),
    ],
)
def test_invalid_file_error_has_line_and_cause(name, text, line, cause):
    with pytest.raises(FileError) as error_info:
        parse_code(text, name)
    (diagnostic,) = error_info.value.diagnostics
    assert (diagnostic.line, cause in diagnostic.message) == (line, True), diagnostic


PUBLISHED_SIZES = {
    "96.3.963.txt": (96, 48, 50),
    "96.33.964.txt": (96, 48, 48),
    "960.720.a.txt": (960, 240, 720),
    "AR4JA_4096_8192.qc": (8192, 6144, 4096),
    "DEBUG_6_3.alist": (6, 3, 3),
    "MACKAY_4000_8000.alist": (8000, 4000, 4000),
    "MACKAY_504_1008.alist": (1008, 504, 504),
    "WIFI_540_648.alist": (648, 108, 540),
    "WIMAX_288_576.alist": (576, 288, 288),
}


@pytest.mark.parametrize("name", PUBLISHED_SIZES)
@pytest.mark.slow
def test_published_code_has_published_size_and_encodes(name, shared_directory):
    code = load_code(shared_directory / "reference/codes" / name)
    assert (code.transmitted_bit_count, len(code.checks), code.k) == PUBLISHED_SIZES[name]
    codewords = code.encode(np.random.default_rng(0).integers(0, 2, (3, code.k)))
    assert codewords.any()
    assert not any((codewords[:, list(check)].sum(axis=1) % 2).any() for check in code.checks)


def test_non_binary_published_code_is_rejected(shared_directory):
    with pytest.raises(FileError, match=r"1:6: .*GF\(64\)"):
        load_code(shared_directory / "reference/codes/LDPC_N16_K8_GF64_exp.alist")
