"""Regression tests for inputs that the fuzzer found. Each must succeed or raise InputError."""

import pytest

from factortutor.common.errors import InputError
from factortutor.course.checking import check_path
from factortutor.engine.gaussian.density import as_covariance
from factortutor.exercises.answer_keys.numbers import NumbersKey
from factortutor.markup.notation import MathMLConverter


@pytest.mark.parametrize("bracket", ["(", "[", r"\{", r"\langle ", "({)}"])
def test_unclosed_brackets_are_rejected(bracket):
    with pytest.raises(InputError, match="never closes"):
        MathMLConverter().convert_authored_latex(bracket * 25 + "x", False)


def test_unclosed_brackets_from_macros_are_rejected():
    converter = MathMLConverter({"lb": "[", "rb": "]", "two": r"\one\one", "one": "(", "loop": r"\loop"})
    assert converter.convert_authored_latex(r"\lb x \rb" * 20, False).count("<mi>x") == 20
    with pytest.raises(InputError, match="never closes"):
        converter.convert_authored_latex(r"\two " * 12 + "x", False)
    with pytest.raises(InputError, match="cannot be read"):
        converter.convert_authored_latex(r"\loop", False)


def test_nested_brackets_and_half_open_intervals_are_accepted():
    assert (
        MathMLConverter()
        .convert_authored_latex("(" * 30 + "x" + ")" * 30 + "[0, 1)" * 30, False)
        .count("<mi>x")
        == 1
    )


def test_check_reports_empty_table_header(write_course_file):
    lesson = (
        "title: T\nblocks:\n  - type: text\n    text: |\n      | %s | b |\n      |---|---|\n      | 1 | 2 |\n"
    )
    assert check_path(write_course_file(lesson % "a")) == ([], 1)
    (diagnostic,), _ = check_path(write_course_file(lesson % ""))
    assert "has no heading" in diagnostic.message


def test_id_without_letters_gets_valid_suggestion(write_course_file):
    (diagnostic,), _ = check_path(
        write_course_file("title: T\nblocks: [{type: text, id: '%', text: Words.}]")
    )
    assert "Write 'my-id'" in diagnostic.message


def collect_error_messages(write_course_file, model, block):
    path = write_course_file(f"title: T\nmodels: {{m: {model}}}\nblocks: [{{model: m, {block}}}]")
    return " ".join(
        diagnostic.message for diagnostic in check_path(path, variant_count=2)[0] if not diagnostic.warning
    )


def build_chain_yaml(entry, size=3):
    tables = f"unary: {{table: [{entry}, {entry}]}}, pairwise: {{table: [[2, 1], [3, 5]]}}"
    return f"{{kind: chain, size: {size}, {tables}}}"


OVERFLOWING_MODEL = "{variables: {a: [0, 1]}, factors: {f: {%s, table: [1e308, 1e308]}}}"


@pytest.mark.parametrize("model", [build_chain_yaml("1e150"), OVERFLOWING_MODEL % "over: [a]"])
def test_joint_table_rejects_overflowing_weights(write_course_file, model):
    assert "too large to add" in collect_error_messages(write_course_file, model, "type: joint")


def test_traceback_terminates_with_overflowing_weights(write_course_file):
    assert not collect_error_messages(
        write_course_file, build_chain_yaml("1e150"), "type: traceback-stepper, root: x3"
    )


def test_tables_with_overflowing_rows_can_be_varied(write_course_file):
    assert not collect_error_messages(
        write_course_file, build_chain_yaml("1e308"), "type: traceback, id: t, root: x2, vary: [tables]"
    )


def test_overflowing_row_is_not_a_distribution(write_course_file):
    assert "not 1" in collect_error_messages(write_course_file, OVERFLOWING_MODEL % "of: a", "type: graph")
    assert not collect_error_messages(write_course_file, OVERFLOWING_MODEL % "over: [a]", "type: views")


def test_large_covariance_stays_finite():
    assert as_covariance([[1e308, 0], [0, 1]], 2).tolist() == [[1e308, 0], [0, 1]]


@pytest.mark.parametrize(
    ("raw_answer", "mistake_id"), [(["1e308", "1e308"], None), (["5e307", "1.5e308"], "did-not-normalize")]
)
def test_entries_with_overflowing_total_are_graded(raw_answer, mistake_id):
    result = NumbersKey(right=(0.25, 0.75), scale="one").grade_answer(raw_answer)
    assert (result.correct, result.mistake_id) == (False, mistake_id)
    assert r"add up to $2 \times 10^{308}$" in result.feedback
