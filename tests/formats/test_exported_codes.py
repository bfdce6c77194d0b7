"""Parity-check matrices as other programs export them, through every interface that reads a file."""

import gzip
import io
import json
import pickle
import struct
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
import scipy.io
from click.testing import CliRunner
from scipy import sparse

import factortutor as ft
from factortutor.cli import main
from factortutor.formats.code_files import to_alist
from factortutor.markup.document import YamlDocument
from factortutor.models.code import CodeModel
from factortutor.models.reading import read_model
from factortutor.playground.document import parse_model_document
from factortutor.playground.importing import import_file

H = np.array([[1, 0, 1, 1, 0], [0, 1, 1, 0, 1]])
ALIST = "5 2\n2 3\n1 1 2 1 1\n3 3\n1\n2\n1 2\n1\n2\n1 3 4\n2 3 5\n"
CHECKS_FIRST = "2 5\n3 2\n3 3\n1 1 2 1 1\n1 3 4\n2 3 5\n1\n2\n1 2\n1\n2\n"
OCTAVE_SPARSE = (
    "# Created by Octave\n# name: H\n# type: sparse matrix\n# nnz: 6\n# rows: 2\n# columns: 5\n"
    "1 1 1\n2 2 1\n1 3 1\n2 3 1\n1 4 1\n2 5 1\n\n\n"
)
OCTAVE_DENSE = (
    "# name: G\n# type: matrix\n# rows: 1\n# columns: 5\n 1 0 0 1 0\n\n\n"
    "# name: H\n# type: matrix\n# rows: 2\n# columns: 5\n 1 0 1 1 0\n 0 1 1 0 1\n"
)
MATRIX_MARKET = "%%MatrixMarket matrix coordinate real general\n"


def serialize(save, *args, **kwargs):
    save(buffer := io.BytesIO(), *args, **kwargs)
    return buffer.getvalue()


def format_rows(zero, one, delimiter):
    return "".join(delimiter.join(one if entry else zero for entry in row) + "\n" for row in H)


def build_npy_header(shape):
    header = {"descr": "|u1", "fortran_order": False, "shape": shape}
    return serialize(np.lib.format.write_array_header_1_0, header)


def build_npz(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("H.npy", content)
    return buffer.getvalue()


MAT = serialize(scipy.io.savemat, {"H": H.astype(float)})
EXPORTS = {
    "dense.npy": serialize(np.save, H),
    "boolean.NPY": serialize(np.save, np.asfortranarray(H > 0)),
    "several.npz": serialize(np.savez_compressed, G=H[:1], H=H, n=5),
    "sparse.npz": serialize(sparse.save_npz, sparse.csc_array(H)),
    "dense.mat": MAT,
    "sparse.mat": serialize(
        scipy.io.savemat, {"checks": sparse.csc_array(H > 0), "n": 5, "note": "hi"}, do_compression=True
    ),
    "version4.mat": serialize(scipy.io.savemat, {"H": H}, format="4"),
    "coordinate.mtx": serialize(scipy.io.mmwrite, sparse.coo_array(H)),
    "array.mtx": serialize(scipy.io.mmwrite, H.astype(float)),
    "h.alist.gz": gzip.compress(ALIST.encode()),
    "h.npy.gz": gzip.compress(serialize(np.save, H)),
    "octave-sparse.txt": OCTAVE_SPARSE,
    "octave-two-variables.mat": OCTAVE_DENSE,
    "comma.tsv": format_rows("0,00", "1,00", "\t"),
    "comma.csv": format_rows("0,0", "1,0", ";"),
    "comma.txt": format_rows("0,0", "1,0", " "),
    "comma-quoted.csv": format_rows('"0,0"', '"1,0"', ","),
    "comma-unquoted.csv": format_rows("0,00", "1,00", ","),
    "exponent.csv": format_rows("0.0E0", "1.0E0", ","),
    "pandas.csv": "0,1,2,3,4\n" + format_rows("False", "True", ","),
    "pandas-index.csv": ",0,1,2,3,4\n0,1,0,1,1,0\n1,0,1,1,0,1\n",
    "r.txt": '"V1" "V2" "V3" "V4" "V5"\n"1" 1 0 1 1 0\n"2" 0 1 1 0 1\n',
    "labels.tsv": "\tx1\tx2\tx3\tx4\tx5\nc1\t1\t0\t1\t1\t0\nc2\t0\t1\t1\t0\t1\n",
    "comment.alist": "# transpose: true\n" + CHECKS_FIRST,
}


def encode_content(content):
    return content if isinstance(content, bytes) else content.encode()


@pytest.fixture
def save_file(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(encode_content(content))
        return tmp_path / name

    return save


def read_lesson_model(path, **keys):
    data = {"kind": "code", "file": path.name, **keys}
    return read_model(
        data, YamlDocument(path.with_name("lesson.yaml"), json.dumps(data)), resolve_file=path.with_name
    )


def upload_file(name, content):
    return import_file(parse_model_document("{kind: code, hamming: 2}"), name, encode_content(content))


def simulate_code(path, *options):
    arguments = ["simulate", "ldpc", "--code", str(path), "--ebn0", "0", "--frame-errors", "1", "--json"]
    return CliRunner().invoke(main, [*arguments, *options], catch_exceptions=False)


@pytest.mark.parametrize("name", EXPORTS)
def test_export_gives_same_matrix_in_python_lesson_and_playground(name, save_file):
    path = save_file(name, EXPORTS[name])
    assert ft.load_code(path).matrix.tolist() == H.tolist()
    assert CodeModel.require(read_lesson_model(path)).code.matrix.tolist() == H.tolist()
    assert CodeModel.require(upload_file(name, EXPORTS[name]).model).code.matrix.tolist() == H.tolist()


def test_commas_between_bits_are_not_decimal_commas(save_file):
    assert ft.load_code(save_file("h.txt", "1,1 0,1\n1,0 1,0\n")).checks == ((0, 1, 3), (0, 2))


def test_qc_shifts_are_reduced_and_dash_is_zero_block(save_file):
    assert ft.load_code(save_file("h.qc", "3 1 3\n7 - 3\n")).checks == ((1, 6), (2, 7), (0, 8))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("h.alist", CHECKS_FIRST),
        ("h.npy", serialize(np.save, H.T)),
        ("h.txt", "10\n01\n11\n10\n01\n"),
    ],
    ids=["alist", "npy", "rows"],
)
def test_more_checks_than_bits_requires_choice(name, content, save_file):
    path = save_file(name, content)
    with pytest.raises(ft.InputError, match=r"5 checks on 2 bits.*transposed") as error_info:
        ft.load_code(path)
    assert error_info.value.code == "ambiguous-orientation"
    with pytest.raises(ft.InputError, match="transposed"):
        upload_file(name, content)
    assert ft.load_code(path, transpose=True).matrix.tolist() == H.tolist()
    assert ft.load_code(path, transpose=False).matrix.tolist() == H.T.tolist()


@pytest.mark.slow
def test_simulate_takes_transpose_option(save_file):
    path = save_file("h.alist", CHECKS_FIRST)
    assert "--transpose" in simulate_code(path).stderr
    report = json.loads(simulate_code(path, "--transpose").stdout)
    assert (report["n"], report["k"]) == (5, 3)


@pytest.mark.parametrize(
    ("keys", "bit_count", "warning_count"),
    [({}, 2, 1), ({"transpose": False}, 2, 0), ({"transpose": True}, 5, 0)],
)
def test_lesson_takes_transpose_key_and_warns_without_it(keys, bit_count, warning_count, save_file):
    model = read_lesson_model(save_file("h.alist", CHECKS_FIRST), **keys)
    assert (CodeModel.require(model).code.n, len(model.settings.list_warnings())) == (
        bit_count,
        warning_count,
    )
    assert "transpose" not in model.settings.dump_yaml_data()


def test_written_alist_with_more_checks_than_bits_loads_unchanged(save_file):
    path = save_file("h.alist", to_alist(ft.ParityCode.of_matrix(H.T)))
    assert ft.load_code(path).matrix.tolist() == H.T.tolist()


INVALID_FILES = {
    "base.txt": ("0 2 -1\n1 -1 0\n", r"base matrix.*\.qc"),
    "base.qc": ("0 2 -1 0\n1 -1 0 0\n", "base matrix"),
    "fraction.tsv": ("1,00\t0,10\n0,00\t1,00\n", "only 0 and 1"),
    "shuffled.csv": ("x2,x1,x3\n1,0,1\n0,1,1\n", "out of order"),
    "index.csv": ("check,x1,x2\n0,1,1\n1,0,1\n", "an index or a bit"),
    "title.csv": ("Hamming code\n1,0,1\n", "begin it with #"),
    "h.xlsx": (b"PK\x03\x04\xff", "spreadsheet.*CSV"),
    "h.pkl": (pickle.dumps(H), "pickle"),
    "object.npy": (serialize(np.save, sparse.csr_array(H)), "pickled.*save_npz"),
    "object.npz": (serialize(np.savez, H=np.array(H, object)), "pickled"),
    "several.npz": (serialize(np.savez, A=H, B=H), "several matrices: A, B"),
    "vector.npy": (serialize(np.save, H[0]), r"shape \(checks, bits\)"),
    "bpsk.npy": (serialize(np.save, 1 - 2 * H), "0 or 1, got -1"),
    "index.npz": (
        serialize(np.savez, format="csr", shape=[1, 3], data=[1], indices=[9], indptr=[0, 1]),
        "not a valid NumPy",
    ),
    "truncated.mat": (MAT[:-8], "truncated"),
    "element-type.mat": (MAT.replace(struct.pack("2I", 9, 80), struct.pack("2I", 200, 80)), "unknown type"),
    "hdf5.mat": (b"MATLAB 7.3".ljust(124) + b"\0\2IM" + bytes(400), "-v7"),
    "null.mtx": (MATRIX_MARKET + "1 2 1\n1 1 1\0\n", "line 3"),
    "comma.mtx": (MATRIX_MARKET + "1 2 1\n1 1 0,9\n", "line 3"),
    "duplicate.mtx": (MATRIX_MARKET + "1 2 2\n1 1 1\n1 1 1\n", "got 2"),
    "truncated.txt": (OCTAVE_SPARSE.replace("2 5 1\n", ""), r"header needs \(6, 3\)"),
    "truncated.alist.gz": (gzip.compress(ALIST.encode())[:-9], "not a valid gzip"),
}


@pytest.mark.parametrize("name", INVALID_FILES)
def test_invalid_file_error_names_cause(name, save_file):
    content, cause = INVALID_FILES[name]
    with pytest.raises(ft.InputError, match=rf":\d+:\d+: .*{cause}"):
        ft.load_code(save_file(name, content))


COMPRESSED_ZEROS = zlib.compress(bytes(20_000_000))
OVERSIZED_FILES = {
    "h.npy": build_npy_header((60_000, 60_000)),
    "header.npz": build_npz(build_npy_header((60_000, 60_000))),
    "zeros.npz": build_npz(build_npy_header((4000, 5000)) + bytes(20_000_000)),
    "sparse.npz": serialize(sparse.save_npz, sparse.coo_array((10**9, 10**9))),
    "shape.mat": MAT.replace(struct.pack("2i", 2, 5), struct.pack("2i", 10**9, 10**9)),
    "zeros.mat": MAT[:128] + struct.pack("2I", 15, len(COMPRESSED_ZEROS)) + COMPRESSED_ZEROS,
    "shape.mtx": MATRIX_MARKET + "1000000000 1000000000 1\n1 1 1\n",
    "count.mtx": MATRIX_MARKET + "9 9 1000000000\n1 1 1\n",
    "array.mtx": "%%MatrixMarket matrix array real general\n60000 60000\n1\n",
    "octave.txt": OCTAVE_SPARSE.replace("rows: 2", "rows: 1000000000"),
    "zeros.txt.gz": gzip.compress(bytes(20_000_000), 6),
}


@pytest.mark.parametrize("name", OVERSIZED_FILES)
def test_small_file_that_declares_huge_matrix_is_rejected_before_allocation(name):
    tracemalloc.start()
    try:
        with pytest.raises(ft.InputError, match=r"past the limit|header declares"):
            upload_file(name, OVERSIZED_FILES[name])
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_check_warns_of_ambiguous_orientation(save_file):
    save_file("h.alist", CHECKS_FIRST)
    lesson = "title: T\nmodels: {code: {kind: code, file: h.alist}}\nblocks: [{type: graph, model: code}]"
    result = CliRunner().invoke(main, ["check", str(save_file("lesson.yaml", lesson))])
    assert "transpose" in result.output.partition("warning:")[2]
