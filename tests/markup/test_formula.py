import math
import random
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import numpy as np
import pytest

from factortutor.common.errors import InputError
from factortutor.markup.formula import Formula


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("2^3", 8),
        ("2^3^2", 512),
        ("-2^2", -4),
        ("2**-1", 0.5),
        ("8 / 4 / 2", 1),
        ("1 - 2 - 3", -4),
        ("1 + 2 * 3", 7),
        ("6 ÷ 4 × 2 − 1", 2),
        ("√9 + ½", 3.5),
        ("max(1, 5, 3) + mod(7, 4)", 8),
        ("round(2.5) + round(-0.126, 2)", 2.87),
        ("if(0 > 0, ln(0), 4)", 4),
        ("0.1 + 0.2 == 0.3 and not (1 > 2)", 1),
        ("ln(e) + cos(pi)", 0),
        ("(" * 990 + "1" + ")" * 990, 1),
        ("-" * 1990 + "1", 1),
    ],
    ids=lambda value: str(value)[:30],
)
def test_operators_follow_standard_precedence(source, expected):
    assert Formula.parse(source).evaluate_scalar() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("9^9^9^9", "no finite value"),
        ("1/0", "no finite value"),
        ("sqrt(-1)", "no finite value"),
        ("(1 + 2", "brackets"),
        ("2 x", "operator"),
        ("log(2)", "Write ln, log2 or log10"),
        ("sqr(2)", "Did you mean 'sqrt'"),
        ("ln(1, 2)", "takes 1"),
        ("varience", "Did you mean 'variance'"),
        ("variance.real", "cannot be read"),
        ("__import__('os')", "no function"),
        (r"\frac{1}{2}", "no LaTeX"),
        ("1+" * 1000 + "1", "2,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_invalid_formula_error_gives_cause(source, message):
    with pytest.raises(InputError, match=message):
        Formula.parse(source).evaluate_scalar({"variance": 1})


def test_random_input_gives_finite_number_or_input_error():
    rng, values = random.Random(0), []
    tokens = [*"0123456789()+-*/^.,%e ", "ln(", "max(", "if(", "round(", "pi", "√", "==", "not ", "f(x)"]
    for _ in range(5000):
        try:
            values.append(Formula.parse("".join(rng.choices(tokens, k=rng.randint(0, 7)))).evaluate_scalar())
        except InputError:
            continue
    assert len(values) > 300
    assert all(map(math.isfinite, values))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("round(0.285, 2)", 0.29),
        ("round(-1.005, 2)", -1.01),
        ("round(0.28499999999, 2)", 0.28),
        ("round(250000, -5)", 300000),
        ("round(2^52 + 1)", 2**52 + 1),
        ("round(1e300, 20)", 1e300),
        ("floor(0.29 * 100)", 29),
        ("floor(-0.07 * 100)", -7),
        ("floor(ln(1000) / ln(10))", 3),
        ("floor(1 - 1e-13)", 0),
        ("floor(2^45 - 0.5)", 2**45 - 1),
        ("ceil(0.07 * 100)", 7),
        ("ceil(1 / (1 - 0.9999))", 10000),
        ("mod(0.3, 0.1)", 0),
        ("mod(-0.9, 0.3)", 0),
        ("mod(-1, 3)", 2),
        ("mod(2^53 - 1, 2)", 1),
        ("0.1 * 3 > 0.3", 0),
        ("0.1 * 3 <= 0.3", 1),
        ("1 - 0.999999 == 0.000001", 1),
        ("2^45 + 1 == 2^45", 0),
        ("1e-300 > 0", 1),
        ("sign(sin(pi))", 0),
        ("2²³ + 2⁻¹", 8388608.5),
        ("(0.1 * 30)! + choose(7, 3)", 41),
        ("3!=6", 1),
    ],
)
def test_discontinuous_functions_agree_with_exact_arithmetic(source, expected):
    assert Formula.parse(source).evaluate_scalar() == expected


def test_rounding_of_parameters_agrees_with_decimal_arithmetic():
    decimals = [Decimal(thousandths) / 1000 for thousandths in range(-2000, 2001)]
    expected_values = {
        "round(x, 2)": [float(x.quantize(Decimal("0.01"), ROUND_HALF_UP)) for x in decimals],
        "floor(100 * x)": [math.floor(100 * x) for x in decimals],
        "mod(x, 0.07)": [float(Fraction(x) % Fraction(7, 100)) for x in decimals],
        "3 * x < 0.3": [float(3 * x < Decimal("0.3")) for x in decimals],
    }
    for source, expected in expected_values.items():
        actual = Formula.parse(source).evaluate({"x": np.array(decimals, dtype=float)})
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1e-12, err_msg=source)


@pytest.mark.parametrize(
    ("source", "entry_count"),
    [("Q(x)", 2**21), ("x*2+(" * 40 + "x" + ")" * 40, 2**19)],
    ids=["time", "memory"],
)
def test_expensive_formula_over_a_large_table_is_refused(source, entry_count):
    with pytest.raises(InputError, match="too expensive"):
        Formula.parse(source).evaluate({"x": np.ones(entry_count)})
