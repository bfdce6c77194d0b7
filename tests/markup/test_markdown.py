import random
import re

import pytest

from factortutor.common.errors import InputError
from factortutor.exercises.context import EvaluationContext
from factortutor.markup import notation
from factortutor.markup.markdown import MarkdownRenderer, ResolvedLink, strip_markup
from factortutor.web.templating import render_inline_math


def render_markdown(source, **values):
    return MarkdownRenderer(
        notation.MathMLConverter({"R": r"\mathbb{R}"}), EvaluationContext(values=values), ResolvedLink, str
    ).render_markdown(source)


def test_latex_is_converted_with_lesson_macros():
    assert "<msub><mi>x</mi><mn>1</mn></msub><mo>∈</mo><mi>ℝ</mi>" in render_markdown(r"$x_1 \in \R$")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("It is {{ y }}.", "It is −0.7."),
        ("It is {{y/3}}.", "It is −0.2333."),
        ("{{ 0.99997 }}, {{ round(2/3, 6) }}, {{ 1 - 0.00003 }}", "0.99997, 0.666667, 1"),
        ("{{ Q(3) }} {{ erfc(1) }}", "0.00135 0.1573"),
        ("$y = {{ y }}$", "y=−0.7"),
        ("$y = {{y}}$", "y=−0.7"),
        ("$x^{{y}}$", "xy"),
        ("${{ y }}^2 - {{ y }}$", "(−0.7)2−(−0.7)"),
        ("$2{{ -y }}$", "2⋅0.7"),
        ("{{ 0.3 - 0.1 - 0.2 }}", "0"),
        ("It costs $5 and $10.", "It costs $5 and $10."),
        (r"$\frac{{y}}{{2}}$", "y2"),
        (r"$\frac{{ 10 }}{{ 20 }}$", "1020"),
        (r"${{\alpha}}$", "α"),
        ("`{{ y }}`", "{{ y }}"),
        (r"It costs \$5 or \$x.", "It costs $5 or $x."),
    ],
)
def test_values_are_interpolated_and_latex_braces_preserved(source, expected):
    assert strip_markup(render_markdown(source, y=-0.7)) == expected


def test_interpolated_value_stays_one_argument():
    assert "<mfrac><mn>10</mn><mn>20</mn></mfrac>" in render_markdown(r"$\frac{{ 10 }}{{ 20 }}$")


@pytest.mark.parametrize(
    "source",
    [
        "<script>x</script>",
        r"$\text{<script>x</script>}$",
        "[a](javascript:x)",
        '[a](https://a.example "\\"><script>")',
    ],
)
def test_authored_text_cannot_inject_script(source):
    html = render_markdown(source)
    assert "<script" not in html
    assert 'href="javascript' not in html


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (r"$\alpah$", "Unknown command"),
        ("$x_{1$", "Check its braces"),
        (r"Let \(x\) be real.", "outside any formula"),
        ("$50% x$", "drops the rest"),
        ("It is {{ 2 }.", "never closed"),
        ("Let $x be real.", "outside any formula"),
        (r"Let \alpha be real.", "outside any formula"),
        ("$" + "{" * 10_000 + "$", "2,000 characters"),
        ("{{ self.__class__ }}", "cannot be read"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_prose_error_gives_cause(source, message):
    with pytest.raises(InputError, match=message):
        render_markdown(source)


@pytest.mark.slow
def test_any_name_can_be_typeset():
    rng = random.Random(0)
    for _ in range(3000):
        name = "".join(rng.choices("ax1_*$\\{}^~%&#<>\"'é→ -.[]|", k=rng.randint(1, 6)))
        for latex in (notation.format_symbol(name), notation.format_state(name)):
            assert render_inline_math(f"${latex}$ end").endswith("</math> end")
            assert render_markdown(f"${latex}$ end").endswith("</math> end</p>\n")


def test_parameter_is_interpolated_with_authored_precision():
    assert strip_markup(render_markdown("{{ p }} and {{ q }}", p=0.99997, q=1 / 3)) == "0.99997 and 0.3333"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("$|L|$", "|L|"),
        (r"$\|y\|^2$", "‖y‖2"),
        ("$p(y|x)$", "p(y|x)"),
        (r"$p(y\|x)$", "p(y|x)"),
        ("p(y|x)", "p(y|x)"),
        (r"a \| b", "a | b"),
        ("`a|b`", "a|b"),
        (r"`a\|b`", "a|b"),
        ("$5", "$5"),
    ],
)
def test_table_cell_keeps_its_bars(cell, expected):
    html = render_markdown(f"| {cell} | b |\n|---|---|\n| {cell} | $x$ |")
    cells = re.findall(r"<td>(.*?)</td>", html)
    assert [strip_markup(content) for content in cells] == [expected, "x"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        *((text, text) for text in ("2*p*q", "(a+b)*(c+d)*(e)", "2**n + 3**m", "2*-3*4", "a*s*b")),
        ("*twice 2*p* and *a*b*", "<em>twice 2*p</em> and <em>a*b</em>"),
        ("the *k*th of *n*", "the <em>k</em>th of <em>n</em>"),
        ("**B**elief **p**ropagation", "<strong>B</strong>elief <strong>p</strong>ropagation"),
        ("two *factor graph*s", "two <em>factor graph</em>s"),
        ("It is $5, and $x$ is $6 ($y$).", "It is $5, and [x] is $6 ([y])."),
        ("$2 x $ and $5$th", "[2x] and [5]th"),
    ],
)
def test_operators_and_prices_stay_text(source, expected):
    html = re.sub(
        "<math>.*?</math>", lambda match: f"[{strip_markup(match[0])}]", str(render_markdown(source))
    )
    assert re.sub("</?(p|span)( [^>]*)?>", "", html).strip() == expected


@pytest.mark.parametrize(
    ("line", "expected"), [("- b", "a−b"), ("+ b", "a+b"), ("> b", "a>b"), ("=\nb", "a=b")]
)
def test_display_formula_after_a_line_of_text_keeps_its_operators(line, expected):
    assert strip_markup(render_markdown(f"It is\n$$\na\n{line}\n$$")) == f"It is {expected}"


def test_image_description_keeps_its_formulas_and_code():
    assert 'alt="x=2 in f*"' in render_markdown(r"![$x = 2$ in `f`\*](plot.png)")
