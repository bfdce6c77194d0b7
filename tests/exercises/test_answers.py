import math
import random

import pytest

from factortutor.common.errors import InputError
from factortutor.exercises.answer_keys.base import UnreadableAnswerError
from factortutor.exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from factortutor.exercises.number_parsing import parse_number


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *(
            (text, 0.25)
            for text in (
                "0,25",
                ".25",
                "1/4",
                "25%",
                "25 %",
                "2.5e-1",
                "2,5E-1",
                "2^-2",
                "  0.25\u00a0",
                "¼",
                "0,5*0,5",
            )
        ),
        ("0,208", 0.208),
        ("−0.5", -0.5),
        ("1,5", 1.5),
        ("1234,567", 1234.567),
        ("Ln(2)", math.log(2)),
        ("sqrt(2)", math.sqrt(2)),
        ("max(1,500)", 500),
        *((text, 0.022750131948) for text in ("Q(2)", "q(2)", "qfunc(2)", "½erfc(√2)", "(1-erf(2/√2))/2")),
        *((text, 8388608) for text in ("2²³", "2^{23}", "pow(2,23)", "8\u202f388\u202f608", "8'388'608")),
        *(
            (text, 0.001)
            for text in (
                *("10⁻³", "1x10^-3", "1 X 10^-3", "1×10⁻³", "1·10^(−3)", "1 10^-3", "1,0 x 10 ^ -3", "1E‑3"),
                *(
                    r"$1 \times 10^{-3}$",
                    r"\frac{1}{10^{3}}",
                    "= 0.001",
                    "BER ≈ 1e-3",
                    "\u200e０．００１",
                    "٠٫٠٠١",
                ),
            )
        ),
        *((text, 42) for text in ("6(4+3)", "(4+3)6", "(2+4)(4+3)", "2[3(4+3)]", "6x7", "6|4-11|", "7!/5!")),
        ("1/2 + 3(4)", 12.5),
        ("(1/2)(3)", 1.5),
        ("1/(2(3))", 1 / 6),
        ("3(0.1)²(0.9)", 0.027),
        ("2pi", 6.283185307),
        ("2√2", 2.828427125),
        ("2e^-0.5", 1.213061319),
        ("10log10(100)", 20),
        ("2exp(0)", 2),
        ("1½", 1.5),
        ("-2 ¾", -2.75),
        ("³⁄₈", 0.375),
        *((text, -0.693147181) for text in ("ln(0,5)", "-ln 2", "-ln2", "np.log2(0.5)ln(2)")),
        *((text, 0.7) for text in ("max(0,2; 0,7)", "max(0,2, 0,7)", "max(0.2,0.7)", "max(ln(0,5), 0.7)")),
        *((text, 0.549306144) for text in ("arctanh(0,5)", "artanh(.5)", "tanh^-1(1/2)", "tanh⁻¹(0.5)")),
        *(
            (text, 3)
            for text in ("log₂(8)", "log_2 8", "ld(8)", "ceil(2.1)", "⌊3.9⌋", "mod(7,4)", "if(1<2,3,4)")
        ),
        *((text, 35) for text in ("C(7,3)", "nCr(7, 4)", "choose(7;3)", "7C3")),
        ("Q^-1(0.025)", 1.959963985),
    ],
)
def test_parse_number_accepts_common_notations(text, expected):
    assert parse_number(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,000", "Does 1,000 mean 1000 or 1.000"),
        ("1,000,000", "without its commas"),
        ("1 000", "operator"),
        ("0.2,0.8", "one number in each box"),
        *(
            (text, "denominator")
            for text in ("1/2(3)", "1/2pi", "6/-2(1+2)", "1/(2)(3)", "1/2x10^-3", "1/2²(3)")
        ),
        *((text, "exponent") for text in ("2^3(4)", "e^-2pi", "2e")),
        ("√2(3)", "root"),
        *((text, "Which commas") for text in ("max(0,2,0,7)", "min(0,2,0.7)", "round(2,5)", "max(1,2, 3)")),
        ("max(1, ln(1,000))", "Does 1,000 mean"),
        ("(0,1)", "pair or a decimal"),
        ("0.2, 0.8", "one number in each box"),
        ("0.2 or 0.7", "one number in each box"),
        ("1/4 = 0.25", "without “=”"),
        ("1 1/2", r"1 \+ 1/2 or 1 \* 1/2"),
        (r"1\frac{1}{2}", "mixed number"),
        *((text, r"1e-3 or 1\*e\^-3") for text in ("1e^-3", "1e - 3", "1 e -3")),
        ("1×10-3", r"1\*10\^-3 or"),
        ("0.1(6)", "recurring decimal"),
        ("0·25", "decimal point"),
        ("0x10", "decimal number"),
        ("101₂", "decimal number"),
        ("5 % 3", "remainder"),
        ("ln 3/2", "in brackets"),
        *((text, "Write ln, log2 or log10") for text in ("log(2)", "log(8,2)", "log 2")),
        ("0.3 -0.2", "two numbers or a difference"),
        ("tanh²(0.5)", "power after the argument"),
        ("3 dB", "without its unit"),
        ("(1+2]", "do not pair up"),
        ("3!!", "cannot be read"),
        *((text, "finite") for text in ("99999999!", "2.5!", "choose(10^15, 10^14)")),
        ("half", "no value"),
        ("", "Fill in"),
        ("nan", "no value"),
        ("1e999", "finite"),
        ("9^9^9", "finite"),
        ("1" * 201, "200 characters"),
    ],
    ids=lambda text: text[:12],
)
def test_parse_number_rejects_ambiguous_or_invalid_input(text, message):
    with pytest.raises(InputError, match=message):
        parse_number(text)


def test_random_input_gives_finite_number_or_input_error():
    rng, values = random.Random(0), []
    tokens = [*"0123456789()[]|+-*/^.,;%!ex ²⁻½√π₂$", "ln", "max(", "if(", "C(", r"\frac{", "}", "<", "or"]
    for _ in range(3000):
        try:
            values.append(parse_number("".join(rng.choices(tokens, k=rng.randint(0, 6)))))
        except InputError:
            continue
    assert len(values) > 200
    assert all(map(math.isfinite, values))


MESSAGE_KEY = NumbersKey(right=(1, 8, 0), scale="free")


@pytest.mark.parametrize(
    "answer", ["1 8 0", "1/9 8/9 0", "0.111 0.889 0", "1e-300 8e-300 0", "2e307 16e307 0"]
)
def test_message_is_correct_at_any_positive_scale(answer):
    assert MESSAGE_KEY.grade_answer(answer.split()).correct


@pytest.mark.parametrize("answer", ["0 0 0", "-1 -8 0", "1 8 0.001", "0 1 0", "1.05 8 0"])
def test_message_is_incorrect_unless_positive_multiple(answer):
    assert not MESSAGE_KEY.grade_answer(answer.split()).correct


@pytest.mark.parametrize(
    ("answer", "expected_indices"), [("2 3 9", (2,)), ("0.2 0.1 0.5", (1,)), ("7 6 10", (0,))]
)
def test_incorrect_entry_is_identified_at_submitted_scale(answer, expected_indices):
    assert (
        NumbersKey(right=(2, 3, 5), scale="free").grade_answer(answer.split()).incorrect_inputs
        == expected_indices
    )


def test_mistake_is_identified_only_if_match_is_unique():
    mistakes = [NumericMistake(id=name, values=(value,)) for name, value in {"a": 2, "b": 3, "c": 3}.items()]
    answer_key = NumbersKey(right=(1,), mistakes=mistakes)
    assert [answer_key.grade_answer([answer]).mistake_id for answer in "234"] == ["a", None, None]


def test_tolerance_is_absolute_or_relative():
    absolute_key = NumbersKey(right=(0.208,), tolerance=Tolerance(amount=0.001, relative=False))
    assert absolute_key.grade_answer(["0.207"]).correct
    assert absolute_key.grade_answer(["0.209"]).correct
    assert not absolute_key.grade_answer(["0.2091"]).correct
    relative_key = NumbersKey(right=(-200,))
    assert relative_key.grade_answer(["-198"]).correct
    assert not relative_key.grade_answer(["-197.9"]).correct


def test_unreadable_answer_error_has_input_index():
    with pytest.raises(UnreadableAnswerError) as error_info:
        MESSAGE_KEY.grade_answer(["1", "eight", "0"])
    assert error_info.value.key_path == (1,)
