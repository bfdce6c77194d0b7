import pytest

from factortutor.markup.plain_text import html_to_readable_text
from tests.markup.test_markdown import render_markdown


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"So $\frac{2y}{\sigma^2}$.", "So 2y/σ^2."),
        (r"$\frac{a + b}{2R}$", "(a+b)/(2R)"),
        (r"$\ln Z < e^{a+b}$ & more", "ln Z<e^(a+b) & more"),
        (r"$m_{f \to x_1}$", "m_(f→x1)"),
    ],
)
def test_formula_is_linearized_unambiguously(source, expected):
    assert html_to_readable_text(render_markdown(source)) == expected
