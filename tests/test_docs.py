"""The documentation and the committed schemas match the code."""

import doctest
import json
import re
import textwrap
from pathlib import Path

import jsonschema
import pytest
import yaml

import factortutor
from factortutor.cli import main
from factortutor.course.checking import check_path
from factortutor.course.schema import build_json_schemas
from factortutor.exercises.context import QUANTITIES
from factortutor.markup.blocks import Block
from factortutor.markup.formula import FUNCTIONS
from factortutor.models.base import ModelSettings

ROOT = Path(__file__).parents[1]
CORE_REFERENCE = (ROOT / "docs/lesson-format.md").read_text()
TOPIC_REFERENCES = {path.name: path.read_text() for path in sorted(ROOT.glob("docs/reference/*.md"))}
REFERENCE = CORE_REFERENCE + "".join(TOPIC_REFERENCES.values())
SCHEMAS = build_json_schemas()


def extract_yaml_examples(text):
    return re.findall(r"```yaml\n(.*?)```", text, re.S)


def assemble_lesson(parts):
    """Combine YAML examples into the `models` and `blocks` sections of a lesson."""
    models = "".join(part.removeprefix("models:\n") for part in parts if part.startswith("models:"))
    blocks = "".join(part for part in parts if not part.startswith("models:"))
    models_section = f"models:\n{models}" if models else ""
    return models_section + f"blocks:\n{textwrap.indent(blocks, '  ')}"


def iter_schema_keys(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", {})
        yield from iter_schema_keys(list(schema.values()))
    elif isinstance(schema, list):
        for child in schema:
            yield from iter_schema_keys(child)


@pytest.mark.slow
def test_core_reference_examples_form_valid_course(tmp_path):
    header, *parts, course = extract_yaml_examples(CORE_REFERENCE)
    lesson = header.replace("blocks:\n", assemble_lesson(parts))
    (tmp_path / "example.yaml").write_text(lesson)
    (tmp_path / "course.yaml").write_text(course)
    assert check_path(tmp_path, variant_count=3) == ([], 2)
    jsonschema.validate(yaml.safe_load(lesson), SCHEMAS["lesson.schema.json"])
    jsonschema.validate(yaml.safe_load(course), SCHEMAS["course.schema.json"])


@pytest.mark.parametrize("name", TOPIC_REFERENCES)
@pytest.mark.slow
def test_topic_reference_examples_form_valid_lesson(name, tmp_path):
    """A fence marked `text file=NAME` is a file beside the lesson."""
    for filename, content in re.findall(r"```text file=(\S+)\n(.*?)```", TOPIC_REFERENCES[name], re.S):
        (tmp_path / filename).write_text(content)
    lesson = "title: Examples\n" + assemble_lesson(extract_yaml_examples(TOPIC_REFERENCES[name]))
    (tmp_path / "example.yaml").write_text(lesson)
    assert check_path(tmp_path, variant_count=3) == ([], 1)
    jsonschema.validate(json.loads(json.dumps(yaml.safe_load(lesson))), SCHEMAS["lesson.schema.json"])


def test_every_block_has_an_example():
    assert Block.subclasses_by_type.keys() - set(re.findall(r"type: ([\w-]+)", REFERENCE)) == set()


@pytest.mark.slow
def test_tutorial_examples_form_valid_lesson(tmp_path):
    *parts, course = extract_yaml_examples((ROOT / "docs/authoring.md").read_text())
    (tmp_path / "majority.yaml").write_text("\n".join(parts))
    (tmp_path / "course.yaml").write_text(course)
    assert check_path(tmp_path, variant_count=5) == ([], 3)


def test_every_key_has_an_example_and_an_explanation():
    keys, example_text = set(iter_schema_keys(SCHEMAS)), "".join(extract_yaml_examples(REFERENCE))
    assert {key for key in keys if not re.search(rf"\b{key}:", example_text)} == set()
    assert {
        key for key in keys | ModelSettings.subclasses_by_kind.keys() if f"`{key}`" not in REFERENCE
    } == set()


def test_every_function_and_quantity_is_documented():
    assert [name for name in (*FUNCTIONS, *QUANTITIES) if not re.search(rf"`{name}[`(]", REFERENCE)] == []


def test_every_command_and_option_is_documented():
    text = "".join((ROOT / "docs" / name).read_text() for name in ("commands.md", "lms.md")) + REFERENCE
    pending = list(main.commands.values())
    for command in pending:
        pending += getattr(command, "commands", {}).values()
        assert f" {command.name}" in text
        assert [
            name for option in command.params for name in option.opts if name[0] == "-" and name not in text
        ] == []


def test_every_public_name_exists_and_is_documented():
    page = ROOT / "docs/python.md"
    text = page.read_text()
    assert [
        name
        for name in factortutor.__all__
        if f"`{name}`" not in text or not getattr(factortutor, name).__doc__
    ] == []
    assert doctest.testfile(str(page), module_relative=False) == (0, 12)


def test_every_key_has_help_for_editors():
    for name, definition in SCHEMAS["lesson.schema.json"]["definitions"].items():
        undocumented_keys = [
            key for key, schema in definition["properties"].items() if "description" not in schema
        ]
        assert set(undocumented_keys) <= {"type"}, name


@pytest.mark.parametrize("name", SCHEMAS)
def test_committed_schema_is_current(name):
    """On failure, run `factortutor schema lessons`."""
    assert json.loads((ROOT / "lessons/.schemas" / name).read_text()) == SCHEMAS[name]


@pytest.mark.slow
def test_schema_accepts_bundled_lessons_and_rejects_unknown_key():
    validator = jsonschema.Draft7Validator(SCHEMAS["lesson.schema.json"])
    for path in set(ROOT.glob("lessons/*.yaml")) - {ROOT / "lessons/course.yaml"}:
        validator.validate(json.loads(json.dumps(yaml.safe_load(path.read_text()))))
    assert not validator.is_valid({"title": "T", "blocks": [{"type": "text", "text": "t", "model": "m"}]})


def test_documentation_links_resolve():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")):
        for name, anchor in re.findall(
            r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.S)
        ):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [
                    re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
                ], (
                    page.name,
                    anchor,
                )
