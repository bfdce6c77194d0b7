"""Refused inputs are small enough to convert, so a missing limit fails a test and does not hang it."""

import pytest

from factortutor.common.errors import InputError
from factortutor.exercises.context import EvaluationContext
from factortutor.markup.markdown import MarkdownRenderer, ResolvedLink, strip_markup
from factortutor.markup.notation import MathMLConverter
from factortutor.web.templating import render_inline_math


@pytest.mark.parametrize(
    ("macros", "latex", "message"),
    [
        ({"rep": "#1#1#1"}, r"\rep{((((((}x", "never closes"),
        ({}, r"\def\a{((((((}\a\a\a x", "never closes"),
        ({}, r"\newcommand{\a}[1]{#1#1#1}\a{((((((}x", "never closes"),
        ({}, r"\let\a=(" + r"\a" * 18 + " x", "never closes"),
        *(({}, unit * 18, "never closes") for unit in ("⟦a", r"\bigl|a", r"\mathopen{|}a", r"\lparen a")),
        *(
            ({}, f"(a{command})" * 18, "never closes")
            for command in ("^", r"\hat", r"\frac b", r"\sqrt[3]", r"\big")
        ),
        ({}, r"\begin{matrix}" + "(a" * 18 + "&" + ")" * 18 + r"\end{matrix}", "never closes"),
        ({"ten": "#1" * 10}, r"\ten{\ten{" + "x" * 200 + "}}", "expand past"),
        ({"deep": "{" * 60 + "#1" + "}" * 60}, r"\deep{\deep{\deep{\deep{x}}}}", "levels deep"),
        ({}, r"(a\pod{\hat})" * 18, "never closes"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_expensive_latex_is_refused(macros, latex, message):
    with pytest.raises(InputError, match=message):
        MathMLConverter(macros).convert_authored_latex(latex, False)


def test_panel_text_has_the_same_limits():
    with pytest.raises(InputError, match="never closes"):
        render_inline_math("$" + "(" * 18 + "x$")


@pytest.mark.parametrize(
    "unit",
    [r"p(\alpha \mid \hat x)^2", r"\left[\frac{a}{b}\right)", r"\bigl(\sqrt[3]{x}\bigr)", r"\text{(a}"],
)
def test_many_closed_brackets_are_converted(unit):
    converter = MathMLConverter()
    unit_text = strip_markup(converter.convert_authored_latex(unit, False))
    assert strip_markup(converter.convert_authored_latex(unit * 40, False)).count(unit_text) == 40


@pytest.mark.parametrize(
    ("latex", "expanded"),
    [
        (r"\pair a{bc}", "(bc, a)"),
        (r"\pair{\alpha}{\pair 1 2}x", r"((2, 1), \alpha)x"),
        (r"\bold x + \text{a \word}", r"\mathbf{x} + \text{a  b}"),
        (r"\newcommand{\twice}[1]{#1#1} \twice{\pi}r", r"\pi\pi r"),
        (r"\def\f#1#2{#2^#1}\f 2x", "x^2"),
        (r"\let\old\word \renewcommand\word{c} \old\word", "bc"),
    ],
)
def test_macros_expand_as_in_tex(latex, expanded):
    converter = MathMLConverter({"pair": "(#2, #1)", "bold": r"\mathbf", "word": "b% a comment"})
    assert strip_markup(converter.convert_authored_latex(latex, False)) == strip_markup(
        MathMLConverter().convert_authored_latex(expanded, False)
    )


def test_total_size_of_expanded_formulas_is_limited(monkeypatch):
    monkeypatch.setattr("factortutor.markup.markdown.MAX_MATHML_LENGTH", 10_000, raising=False)
    renderer = MarkdownRenderer(
        MathMLConverter({"m": r"\text{" + "<" * 1900 + "}"}), EvaluationContext(), ResolvedLink, str
    )
    with pytest.raises(InputError, match="characters of MathML"):
        renderer.render_markdown(r"$\m$ " * 6)
