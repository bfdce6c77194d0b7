"""Authoring errors. Each gives one diagnostic, on the line marked with ←, that includes a fix."""

import pytest

from factortutor.course.checking import check_path
from factortutor.course.source import LessonSource
from factortutor.markup.markdown import MarkdownRenderer, ResolvedLink, strip_markup

LESSON = r"""title: A lesson
models:
  link:
    variables:
      x: [0, 1]
      y: [0, 1]
    factors:
      prior: {over: [x], table: [0.7, 0.3]}
      noise:
        over: [x, y]
        table:
          - [0.9, 0.1]
          - [0.2, 0.8]
    observed: {y: 1}
blocks:
  - type: text
    text: |
      First line.

      The answer is $\alpha$, or {{ Z(link) }}.
  - type: stepper
    model: link
    caption: A caption
  - type: choice
    id: pick
    prompt: Which?
    options:
      - {text: This, correct: true}
      - {text: That}
  - type: number
    id: count
    parameters:
      n: [3, 5]
    prompt: How many?
    answer: 2 * n
  - type: message
    id: send
    model: link
    from: prior
    to: x
"""

AUTHORING_ERRORS = {
    "a misspelt key": ("caption: A", "captoin: A←", "Did you mean 'caption'?"),
    "a misspelt required key": ("answer: 2 * n", "anwser: 2 * n←", "Did you mean 'answer'?"),
    "a capital in a key": ("title: A lesson", "Title: A lesson←", "Did you mean 'title'?"),
    "a misspelt type": ("type: stepper", "type: steper←", "Did you mean 'stepper'?"),
    "a missing key": (
        "- type: choice\n    id: pick",
        "- type: choice←",
        "The key 'id' is missing here. Add it.",
    ),
    "a key with no value": ("prompt: How many?", "prompt:←", "'prompt' has no value"),
    "a repeated key": ("caption: A caption", "caption: A\n    caption: B←", "already on line 23"),
    "a repeated id": ("id: count", "id: pick←", "Another block has the id"),
    "a space in an id": ("id: count", "id: How many←", "Write 'how-many'"),
    "a missing dash": (
        "  - type: number\n    id: count",
        "    type: number←",
        "begin the new block with `- `",
    ),
    "a tab": ("    model: link\n    caption", "\tmodel: link←\n    caption", "Indent with ordinary spaces"),
    "a no-break space": ("caption: A", "caption:\u00a0A←", "no-break space"),
    "a pasted code fence": ("title: A", "```yaml←\ntitle: A", "came along with the copied text"),
    "one space too few": ("    caption: A", "   caption: A←", "does not line up"),
    "one space too many": ("    caption: A", "     caption: A←", "does not line up"),
    "no space after a colon": ("caption: A caption", "caption:A caption←", "Add the colon and a space"),
    "no space after a colon in braces": ("correct: true", "correct:true←", "space after the colon"),
    "a colon in text": ("A caption", "Look: a caption←", "put it in single quotes"),
    "a hash in text": ("A caption", "This is #P-hard←", "drops the rest of this line"),
    "bold at the start": ("A caption", "**Bold** words←", "put it in single quotes"),
    "a quoted value at the start": ("How many?", "{{ n }} apples←", "put it in single quotes"),
    "a comma in braces": ("{text: That}", "{text: That, surely}←", "A comma may have cut the text"),
    "a comma in a formula": (
        "answer: 2 * n",
        "answer: 2 * n\n    hints: [$f(x,y)$]←",
        "cuts this formula in two",
    ),
    "an unclosed quote": ("A caption", "'A caption←", "never closed"),
    "an unclosed bracket": ("x: [0, 1]", "x: [0, 1←", "`]`"),
    "LaTeX in double quotes": ("A caption", r'"$\theta$"←', "Use single quotes"),
    "a newline in LaTeX": ("A caption", r'"$\nu$"←', "Use single quotes"),
    "an unknown escape": ("A caption", r'"$\sum x$"←', r"takes `\sum` for an escape"),
    "bad LaTeX": (r"\alpha$", r"\alpah$←", "Check its spelling"),
    "an unclosed dollar": (r"\alpha$,", "x,←", "between a pair of dollars"),
    "a misspelt quantity": ("Z(link)", "margnal(link, x)←", "Did you mean 'marginal'?"),
    "a quantity with too little": ("Z(link)", "marginal(link)←", "Write marginal(model, variable, state)"),
    "a dead link": ("First line.", "First line.\n      See [this](#cuont).←", "Did you mean 'count'?"),
    "an unknown term": ("First line.", "A [belief](term:beleif).←", "Did you mean 'belief'?"),
    "a missing image": ("First line.", "![An eye](eye.png)←", "has no file 'eye.png'"),
    "an unknown model": ("model: link\n    caption", "model: lnik←\n    caption", "Did you mean 'link'?"),
    "an unknown variable": ("over: [x, y]", "over: [x, Y]←", "Did you mean 'y'?"),
    "an unknown state": ("{y: 1}", "{y: 2}←", "Use one of: 0, 1."),
    "a short row": ("[0.2, 0.8]", "[0.2]←", "a list of 2 numbers belongs here"),
    "a negative entry": ("[0.2, 0.8]", "[0.2, -0.8]←", "is negative"),
    "decimal commas": ("n: [3, 5]", "n: [0,5, 1,5]←", "Write 0.5"),
    "a decimal comma in an answer": ("2 * n", "0,5←", "write decimals with a point"),
    "an unknown parameter": ("2 * n", "2 * m←", "Use one of: n."),
    "no times sign": ("2 * n", "2n←", "put an operator such as *"),
    "no right option": (
        "options:\n      - {text: This, correct: true}",
        "options:←\n      - {text: This}",
        "Add `correct: true`",
    ),
    "not neighbours": ("to: x", "to: y←", "no neighbour of 'prior' called 'y'"),
    "a single hint": ("answer: 2 * n", "answer: 2 * n\n    hints: Think←", "should be a list"),
    "an unknown option": ("caption: A caption", "schedule: flood←", "Did you mean 'flooding'?"),
    "a draw that fails": ("answer: 2 * n", "answer: 1 / (n - 3)←", "fails when n = 3"),
    "a lesson that needs itself": ("models:", "prerequisites: [lesson]←\nmodels:", "lesson needs lesson"),
}


def check_lesson_text(write_course_file, text):
    diagnostics, _ = check_path(write_course_file(text))
    return diagnostics


def test_unmodified_lesson_has_no_diagnostics(write_course_file):
    assert check_lesson_text(write_course_file, LESSON) == []


@pytest.mark.parametrize(("old", "new", "fix"), AUTHORING_ERRORS.values(), ids=AUTHORING_ERRORS)
def test_authoring_error_reports_line_and_fix(write_course_file, old, new, fix):
    text = LESSON.replace(old, new, 1)
    diagnostics = check_lesson_text(write_course_file, text.replace("←", ""))
    assert diagnostics[0].line == text[: text.index("←")].count("\n") + 1
    assert fix in diagnostics[0].message
    splits_value = new.startswith(("    type: number", "answer: 2 * n\n    hints: [$"))
    assert len(diagnostics) == 1 or splits_value


def test_all_errors_are_reported_together(write_course_file):
    text = (
        LESSON.replace("0.7", "-0.7")
        .replace("0.1]", "0.1, 3]")
        .replace("alpha", "alpah")
        .replace("2 * n", "2 * m")
    )
    assert [
        diagnostic.line for diagnostic in check_lesson_text(write_course_file, text + "colour: red\n")
    ] == [
        8,
        12,
        20,
        35,
        41,
    ]


def test_impossible_evidence_is_reported(write_course_file):
    diagnostics = check_lesson_text(write_course_file, LESSON.replace("0.1]", "0]").replace("0.8]", "0]"))
    assert "probability zero" in diagnostics[0].message


@pytest.mark.parametrize(("values", "warning"), [("2", True), ("[2]", False)])
def test_undetectable_mistake_is_reported(write_course_file, values, warning):
    answer_with_mistake = "answer: 2 * n\n    mistakes: [{id: squared, answer: n * n, feedback: No.}]"
    (diagnostic,) = check_lesson_text(
        write_course_file, LESSON.replace("[3, 5]", values).replace("answer: 2 * n", answer_with_mistake)
    )
    assert "'squared' gets the right answer when n = 2" in diagnostic.message
    assert (diagnostic.code, diagnostic.warning) == ("undetectable-mistake", warning)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"[3, 5]": "{from: 1, to: 500}", "2 * n": "1 / (n - 500)"}, "fails when n = 500"),
        ({"2 * n": "0.01^n\n    tolerance: 0.01"}, "0 counts as right"),
        ({"2 * n": "8^n"}, "add `tolerance: 0`"),
        ({"[3, 5]": "[1/3, 1/7]", "2 * n": "n\n    tolerance: 0"}, "four digits shown is refused"),
        (
            {"    variables:": "    constants: {N: 2}\n    variables:", "2 * n": "Z(link)"},
            "Did you mean 'N'?",
        ),
        (
            {
                "This,": "'{{ p }}',",
                "That": "'{{ 1 - p }}'",
                "Which?": "Which?\n    parameters: {p: [0.2, 0.5]}",
            },
            "read the same",
        ),
    ],
)
def test_unfair_grading_is_reported(write_course_file, changes, message):
    text = LESSON
    for old, new in changes.items():
        text = text.replace(old, new)
    assert [message in diagnostic.message for diagnostic in check_lesson_text(write_course_file, text)] == [
        True
    ]


@pytest.mark.parametrize(
    ("prose", "message", "warning"),
    [
        ("| a | b |\n|---|---|\n| 1 | 2 |\n| size | |L| |←", "text is dropped", False),
        ("| a | |L| |\n|---|---|←\n| 1 | 2 |", "shown as plain text", False),
        *(
            (f"| {header} | b |←\n|---|---|\n| 1 | 2 |", "has no heading", False)
            for header in ("&nbsp;", "$ $", r"$\quad$", "\u200b")
        ),
        ("| a |\n|---|\n| $D(p\\|q)$ |←", r"\Vert for two", True),
        (r"See $\eqref{missing}$.←", "No numbered equation", False),
        (
            "$$\\begin{equation}a\\label{x}\\end{equation}$$\n\n"
            "$$\\begin{equation}b\\label{x} \\end{equation}$$←",
            "Another equation has the label",
            False,
        ),
        ("Sources:\n\n[1]: MacKay←", "link definition", False),
        ("The difference is a\n- b, in total.←", "start of a list", True),
        ("It has $2^10$ words.←", "whole script in braces", True),
        ("Let $x ~ N(0, 1)$.←", r"\sim", True),
        (r"Let $x \in {0, 1}$.←", "for a set", True),
        (r"$$a \\ b$$←", "does not break the line", True),
        ("Pay $5 or 6$ each.←", "inside a formula", True),
    ],
)
def test_lost_prose_is_reported_and_lesson_still_loads(write_course_file, prose, message, warning):
    text = LESSON.replace("First line.", "First line.\n\n      " + prose.replace("\n", "\n      "))
    path = write_course_file(text.replace("←", ""))
    (diagnostic,), _ = check_path(path)
    assert (diagnostic.line, diagnostic.warning) == (text[: text.index("←")].count("\n") + 1, warning)
    assert message in diagnostic.message
    assert LessonSource(path, {}).lesson


def test_equations_are_numbered_through_the_lesson(write_course_file):
    texts = [
        r"See $\eqref{c}$, $\eqref{t}$ and $\eqref{a}$.",
        r"$$\begin{equation} a \label{a} \end{equation}$$",
        r"$$\begin{align} b \\ t \tag{9} \label{t} \\ c \label{c} \end{align}$$",
    ]
    path = write_course_file(
        "title: T\nblocks:\n" + "".join(f"  - {{type: text, text: '{text}'}}\n" for text in texts)
    )
    lesson = LessonSource(path, {}).lesson
    renderer = MarkdownRenderer(lesson.math_converter, lesson.context, ResolvedLink, str)
    assert [strip_markup(renderer.render_markdown(text)) for text in texts] == [
        "See (3), (9) and (1).",
        "a(1)",
        "b(2)t(9)c(3)",
    ]
    assert check_path(path) == ([], 1)
