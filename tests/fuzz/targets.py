"""Fuzz targets. Each generates one case from `rng` and passes its inputs to `FuzzContext.run_input`.

The applications are never started, so there is no grade passback worker and no socket.
"""

import json
import re
import shutil
import zlib
from base64 import urlsafe_b64encode
from contextlib import suppress
from functools import cached_property, partial
from html import unescape
from itertools import count
from pathlib import Path
from urllib.parse import quote

import yaml
from fastapi.testclient import TestClient

from factortutor.common.errors import InputError
from factortutor.course.checking import check_path
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY
from factortutor.exercises.context import EvaluationContext
from factortutor.exercises.number_parsing import parse_number
from factortutor.figures.base import Figure, parse_action
from factortutor.formats import files
from factortutor.formats.code_files import parse_code
from factortutor.markup.blocks import Block
from factortutor.markup.document import YamlDocument
from factortutor.markup.formula import Formula
from factortutor.markup.markdown import MarkdownRenderer, ResolvedLink
from factortutor.markup.notation import MathMLConverter
from factortutor.models.reading import read_model
from factortutor.playground.importing import import_exported_model
from factortutor.web.app import create_app
from factortutor.web.routes.figures import build_figure_view
from factortutor.web.settings import ServerSettings
from tests.conftest import SAMPLE_DIRECTORY
from tests.formats.test_code_files import ALIST, PADDED
from tests.formats.test_files import TEXTS
from tests.fuzz import mutator
from tests.pages import HTMX_HEADERS
from tests.playground.visitor import PlaygroundClient
from tests.services.test_access import routes
from tests.services.users import PASSWORD, ClassFixture

DOCS_DIRECTORY = Path(__file__).parents[2] / "docs"
MODEL_FILES = [(f"m.{extension}", text) for extension, text in TEXTS.items()]
EVIDENCE = ("2 0 1 2 0", "1\n1 1 2", "a = x\nc = v", "0")
CODE_FILES = (
    *(("h.alist", ALIST), ("h.txt", PADDED), ("h.qc", "3 2 3\n\n1 0 -1\n2 1 0\n\n1 1 0\n")),
    *(("h.txt", "1101\n0110"), ("h.csv", "1,1,0,1\n0,1,1,0")),
)
FORMULAS = ("2^-2 + 25%", "round(1/3, 2)", "if(1 < 2 and not 0, ln(2), √3)", "1,5e3", "mod(7, 2) * max(1, e)")
QUANTITIES = ("Z(pair)", "marginal(pair, a, 0)", "marginal(pair, b) * 2", "message(pair, f, b)")
PRODUCTS = ("f(a, b) g(b, c) h(c, a)", "p(x) p(y | x) p(z | x, y)", "f_1(x_1) f_2(x_1, x_2)", "f()")
DOWNLOADS = ("model.yaml", "lesson.yaml", "model.uai", "graph.svg", "graph.tex")
DEGENERATE_MODELS = (
    "variables: {a: [0, 1]}",
    "{variables: {a: [0, 1]}, factors: {}}",
    "{variables: {a: [0, 1]}, factors: {f: {over: [], table: 2}}}",
    "{variables: {a: [x], b: [x]}, factors: {f: {over: [a, b], table: [[1]]}}}",
    "{variables: {a: [0, 1]}, factors: {f: {over: [a], table: [1, 2]}}, observed: {a: 0}}",
    "{variables: {a: [0, 1]}, factors: {f: {over: [a], table: [0, 2]}}, observed: {a: 0}}",
    "{variables: {a: [0, 1], b: [0, 1]}, observed: {a: 0, b: 1}, factors: "
    "{f: {over: [a, b], table: [[1, 0], [0, 1]]}, g: {over: [a, b], table: [[1, 2], [3, 4]]}}}",
    "{variables: {a: [0, 1], b: [0, 1]}, factors: "
    "{f: {over: [a, b], table: [[1, 0], [0, 1]]}, g: {over: [a, b], table: [[0, 1], [1, 0]]}}}",
)
_CONTROL = re.compile(r"<(\w+)([^>]*?) data-(?:action|again)='(.*?)'([^>]*)>")


def _load_yaml(text):
    return yaml.load(text, yaml.CBaseLoader)


def _dump_yaml(data):
    return yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False, default_flow_style=None, width=10**6)


class FuzzContext:
    """Lazily built seed inputs and applications. `quick` omits the slow cases."""

    def __init__(self, directory, run_input, quick=False):
        self.directory, self.run_input, self.quick = directory, run_input, quick
        self.class_counter = count()
        (directory / "one").mkdir()

    @cached_property
    def lessons(self):
        """The sample lesson, each page of the reference as a lesson, and the bundled lessons."""
        collected = {"sample": _load_yaml((SAMPLE_DIRECTORY / "sample.yaml").read_text())}
        for path in sorted(DOCS_DIRECTORY.glob("reference/*.md")):
            collected[f"about-{path.stem}"] = lesson = {"title": "Examples", "models": {}, "blocks": []}
            for part in map(_load_yaml, re.findall(r"```yaml\n(.*?)```", path.read_text(), re.S)):
                if isinstance(part, list):
                    lesson["blocks"] += part
                else:
                    lesson["models"] |= part["models"]
            for name, content in re.findall(r"```text file=(\S+)\n(.*?)```", path.read_text(), re.S):
                (self.directory / "one" / name).write_text(content)
        macros = _load_yaml((BUNDLED_COURSE_DIRECTORY / "course.yaml").read_text()).get("macros", {})
        bundled_paths = set(BUNDLED_COURSE_DIRECTORY.glob("*.yaml")) - {
            BUNDLED_COURSE_DIRECTORY / "course.yaml"
        }
        for path in [] if self.quick else sorted(bundled_paths):
            collected[path.stem] = lesson = _load_yaml(path.read_text())
            lesson["macros"] = macros | lesson.get("macros", {})
        return collected

    @cached_property
    def blocks(self):
        """Each block with its lesson's id, by type, so that rare types are tried as often as common ones."""
        collected = {}
        for name, lesson in self.lessons.items():
            for block in lesson["blocks"]:
                block_class = Block.subclasses_by_type[block["type"]]
                needs_compilation = issubclass(block_class, Figure) and block_class.uses_compiled_kernels()
                if not (self.quick and needs_compilation):
                    collected.setdefault(block["type"], []).append((name, block))
        return list(collected.values())

    @cached_property
    def models(self):
        collected = {}
        for lesson in self.lessons.values():
            for model in lesson.get("models", {}).values():
                collected.setdefault(model.get("kind"), []).append(model)
        return list(collected.values())

    @cached_property
    def prose(self):
        values = (parent[key] for parent, key in mutator.iter_entries(self.lessons))
        return [value for value in values if isinstance(value, str) and re.search(r"\$|\]\(", value)]

    @cached_property
    def evaluation_context(self):
        document = YamlDocument.read_file(SAMPLE_DIRECTORY / "sample.yaml")
        return EvaluationContext({"pair": read_model(document.data["models"]["pair"], document)})

    @cached_property
    def app_context(self):
        lessons = self.lessons
        course = shutil.copytree(
            self.directory / "one", self.directory / "all", ignore=lambda *_: ["lesson.yaml"]
        )
        for name, lesson in lessons.items():
            (course / f"{name}.yaml").write_text(_dump_yaml(lesson))
        return create_app(
            ServerSettings(lessons=course, data=self.directory / "figures", database="")
        ).state.context

    @cached_property
    def class_fixture(self):
        return ClassFixture(
            TestClient(
                create_app(
                    ServerSettings(lessons=SAMPLE_DIRECTORY, data=self.directory / "data", database=""),
                    use_compute_processes=False,
                )
            )
        )

    @cached_property
    def users_and_values(self):
        """An anonymous user, a student and an instructor, and valid values for path and form fields."""
        instructor = self.class_fixture.instructor(f"ada{next(self.class_counter)}")
        student, assignment_id = (
            self.class_fixture.student(instructor),
            instructor.assign("double", due="2199-01-01T00:00"),
        )
        problem = student.problem(assignment_id).check(1)
        test_path = student.client.post("/revise", data={"make": "test", "lesson": "sample"}).url.path
        valid_values = problem.hidden | {
            "class_id": instructor.home.rpartition("/")[2],
            "student_id": instructor.get_student_path("Sam").rpartition("/")[2],
            "assignment_id": assignment_id,
            "item_id": instructor.items(assignment_id)[0],
            "sitting_id": problem.hidden["sitting"],
            "test": test_path.rpartition("/")[2],
            "code": instructor.code,
            "password": PASSWORD,
        }
        valid_values |= {
            "lesson": "sample",
            "lesson_id": "sample",
            "exercise": "sample/varied",
            "make": "test",
        }
        valid_values |= {
            "title": "Signals",
            "zone": "Asia/Tokyo",
            "login": "1001",
            "reason": "Because",
            "q": "bit",
        }
        valid_values |= {"answer": "2", "points": "1", "step": "1", "number": "1", "due": "2199-02-01T00:00"}
        return (self.class_fixture.browser(), student, instructor), valid_values

    def close(self):
        if "app_context" in vars(self):
            self.app_context.database.close()
        if "class_fixture" in vars(self):
            self.class_fixture.app.state.context.database.close()


def _mutate_yaml(rng, data):
    return (
        mutator.mutate_text(rng, _dump_yaml(data))
        if rng.random() < 0.2
        else _dump_yaml(mutator.mutate_data(rng, data))
    )


def fuzz_lessons(fuzz_context, rng):
    name, block = rng.choice(rng.choice(fuzz_context.blocks))
    source_lesson, identifiers = fuzz_context.lessons[name], set(re.findall(r"[\w-]+", str(block)))
    lesson = {"title": "One block", "blocks": [{k: v for k, v in block.items() if k != "skill"}]}
    lesson["models"] = {
        key: model for key, model in source_lesson.get("models", {}).items() if key in identifiers
    }
    if (sample := rng.random()) < 0.25:  # a key that the example leaves at its default
        key = rng.choice(list(Block.subclasses_by_type[block["type"]].model_fields))
        lesson["blocks"][0][key] = mutator.choose_value(rng, "1")
    elif sample < 0.4 and lesson["models"]:  # a valid model that the block was not written for
        other_model = rng.choice(
            (_load_yaml(rng.choice(DEGENERATE_MODELS)), rng.choice(rng.choice(fuzz_context.models)))
        )
        lesson["models"][next(iter(lesson["models"]))] = other_model
    elif sample < 0.45:
        lesson |= {
            key: value for key, value in source_lesson.items() if key not in ("blocks", "models", "macros")
        }
    text = _dump_yaml(lesson) if sample < 0.4 else _mutate_yaml(rng, lesson)
    macros = {
        key: value for key, value in source_lesson.get("macros", {}).items() if key.strip("\\") in identifiers
    }
    if macros:
        text += _dump_yaml({"macros": macros})
    path = fuzz_context.directory / "one/lesson.yaml"
    path.write_text(text)
    fuzz_context.run_input(text, lambda: list(map(str, check_path(path, variant_count=2)[0])))


def fuzz_formulas(fuzz_context, rng):
    text = mutator.mutate_text(rng, rng.choice(FORMULAS + QUANTITIES))
    fuzz_context.run_input(text, lambda: parse_number(text))
    fuzz_context.run_input(
        text, lambda: fuzz_context.evaluation_context.evaluate_formula(Formula.parse(text))
    )


def fuzz_answers(fuzz_context, rng):
    lesson = fuzz_context.app_context.require_lesson(rng.choice(rng.choice(fuzz_context.blocks))[0])
    if lesson.exercises:
        exercise, seed = rng.choice(list(lesson.exercises.values())), str(rng.random())
        answer_key = exercise.generate_problem(lesson.context, seed).answer_key
        for _ in range(10):
            raw = list(map(str, mutator.mutate_data(rng, answer_key.get_correct_answer())))
            fuzz_context.run_input(
                (lesson.id, exercise.id, seed, raw), lambda raw=raw: answer_key.grade_answer(raw)
            )


def fuzz_markdown(fuzz_context, rng):
    source = rng.choice(fuzz_context.prose)
    text = mutator.mutate_text(rng, re.sub(r"\{\{ .*? \}\}", f"{{{{ {rng.choice(QUANTITIES)} }}}}", source))
    fuzz_context.run_input(
        text,
        lambda: MarkdownRenderer(
            MathMLConverter(), fuzz_context.evaluation_context, ResolvedLink, str
        ).render_markdown(text),
    )


def fuzz_model_files(fuzz_context, rng):
    name, text = rng.choice(MODEL_FILES)
    evidence = None
    if (sample := rng.random()) < 0.3:
        name, text = "m.yaml", _mutate_yaml(rng, rng.choice(rng.choice(fuzz_context.models)))
    elif sample < 0.45:
        evidence = mutator.mutate_text(rng, rng.choice(EVIDENCE))
    else:
        text = mutator.mutate_text(rng, text)
    fuzz_context.run_input(
        (name, text, evidence), lambda: files.parse(text, name, evidence, 100_000, nodes=2000)
    )


def fuzz_code_files(fuzz_context, rng):
    name, text = rng.choice(CODE_FILES)
    text = mutator.mutate_text(rng, text)
    fuzz_context.run_input((name, text), lambda: parse_code(text, name))


def _choose_action(rng, html):
    """Return the action of a random control in `html`, sometimes mutated."""
    by_verb = {}
    for control in _CONTROL.finditer(html):
        by_verb.setdefault(json.loads(unescape(control[3]))[0], []).append(control)
    if not by_verb:
        return []
    control = rng.choice(rng.choice(list(by_verb.values())))
    arguments, inner_html = (
        json.loads(unescape(control[3])),
        html[control.end() :].partition(f"</{control[1]}>")[0],
    )
    if control[1] == "form":
        fields = re.findall(r"<(?:input|select)[^>]* name=[^>]*>", inner_html)
        arguments += [unescape("".join(re.findall(r'value="(.*?)"', field))) or "1" for field in fields]
    elif control[1] in ("select", "input"):
        values = re.findall(
            r'(?:value|min|max)="(.*?)"', inner_html if control[1] == "select" else control[0]
        )
        arguments.append(unescape(rng.choice(values or [""])))
    if (sample := rng.random()) < 0.3:
        arguments[-1] = mutator.choose_value(rng, arguments[-1])
    return list(map(str, mutator.mutate_data(rng, arguments))) if sample > 0.85 else arguments


def _mutate_state_token(rng, state):
    """Return the token of a mutated copy of `state`."""
    text = json.dumps(mutator.mutate_data(rng, state.model_dump(mode="json")))
    return "1" + urlsafe_b64encode(zlib.compress(text.encode())).decode()


def fuzz_figures(fuzz_context, rng):
    figure_groups = [
        group
        for group in fuzz_context.blocks
        if issubclass(Block.subclasses_by_type[group[0][1]["type"]], Figure)
    ]
    lesson_id, block = rng.choice(rng.choice(figure_groups))
    lesson = fuzz_context.app_context.require_lesson(lesson_id)
    name = rng.choice([name for name, figure in lesson.figures.items() if figure.type == block["type"]])
    figure, token, html = lesson.figures[name], "", ""

    def render_figure(token, step, action):
        state = figure.parse_state(token)
        if arguments := parse_action(json.dumps(action)):
            state, step, _ = figure.handle_action(lesson.context, state, step, arguments)
        page = str(
            fuzz_context.app_context.get_macro("blocks/figure", "render_body")(
                build_figure_view(lesson, name, state.to_token(), step), ""
            )
        )
        with suppress(InputError):
            import_exported_model(figure.export_model(lesson.context, state))
        return state.to_token(), page

    if figure.uses_compiled_kernels():
        figure.compile_kernels(lesson.context)
    for _ in range(8):
        mutate_state = html and rng.random() < 0.35
        request_token = _mutate_state_token(rng, figure.parse_state(token)) if mutate_state else token
        request = (
            request_token,
            rng.choice((0, 1, 2, 5, -1, 10**30)),
            [] if mutate_state else _choose_action(rng, html),
        )
        token, html = fuzz_context.run_input(
            (lesson_id, name, *request), partial(render_figure, *request)
        ) or (token, html)


def _assert_no_server_error(response):
    assert response.status_code < 500, response.status_code
    return response


def _choose_initial_input(fuzz_context, rng):
    if (sample := rng.random()) < 0.1:
        return mutator.mutate_text(rng, rng.choice(PRODUCTS)), "product"
    if sample < 0.2:
        name, text = rng.choice((*MODEL_FILES, *CODE_FILES))
        return mutator.mutate_text(rng, text), "open", name
    model = (
        _load_yaml(rng.choice(DEGENERATE_MODELS))
        if sample < 0.45
        else rng.choice(rng.choice(fuzz_context.models))
    )
    if model.get("kind") == "gaussian" and rng.random() < 0.5:  # which may leave it with no prior
        model = model | {"factors": dict(list(model["factors"].items())[1:])}
    return _mutate_yaml(rng, model) if rng.random() < 0.5 else _dump_yaml(model), "yaml"


def fuzz_playground(fuzz_context, rng):
    client, history = PlaygroundClient(fuzz_context.class_fixture.browser().client), []

    def send_action(content, *action):
        history.append((content, *action))
        html = client.html if history[1:] else ""
        response = fuzz_context.run_input(
            history, lambda: _assert_no_server_error(client.send(content, *action).reply)
        )
        if not response or client.refused:
            client.html = html
            history.pop()
        return bool(response) and not client.refused

    def download_file(name):
        query = {"state": client.state, "step": client.step}
        get = partial(client.client.get, f"/playground/download/{name}", params=query)
        fuzz_context.run_input([*history, name], lambda: _assert_no_server_error(get()))

    if not send_action(*_choose_initial_input(fuzz_context, rng)):
        return
    for _ in range(rng.choice((0, 0, 4))):
        if (action := _choose_action(rng, client.html))[:1] not in (["tab"], ["new"]):
            send_action("", *action)
    if not send_action("", "tab", "run"):
        return
    for method in client.methods[: 1 if fuzz_context.quick else None]:
        send_action("", "method", method)
        for _ in range(2):
            client.step = rng.choice((1, 2, 3, 10**6))
            action = _choose_action(rng, client.html)
            send_action("", *([] if action[:1] in (["tab"], ["new"]) else action))
        download_file(rng.choice(DOWNLOADS[3:]))
    for name in DOWNLOADS[:3]:
        download_file(name)
    send_action("", "tab", "quiz")


def _collect_field_names(router):
    """Map each route's path to the names of its query and form fields."""
    names_by_path = {}
    for route in router.routes:
        names_by_path |= (
            _collect_field_names(route.original_router) if hasattr(route, "original_router") else {}
        )
        if dependant := getattr(route, "dependant", None):
            for field in dependant.query_params + dependant.body_params:
                names = getattr(field.field_info.annotation, "model_fields", [field.alias])
                names_by_path.setdefault(route.path, []).extend(names)
    return names_by_path


def fuzz_routes(fuzz_context, rng):
    (users, valid_values), app = fuzz_context.users_and_values, fuzz_context.class_fixture.app
    method, path = rng.choice(sorted(routes(app)))
    user_index = 2 if path.startswith("/teach") and rng.random() < 0.8 else rng.randrange(3)
    valid_values = valid_values | {
        "name": rng.choice(("double", "steps", "across", "drawing", "order", "sample"))
    }

    def choose_field_value(name, mutation_probability):
        valid_value = valid_values.get(name, "1")
        mutated_value = rng.choice(
            (mutator.choose_value(rng, valid_value), mutator.mutate_text(rng, valid_value))
        )
        return mutated_value[:5000] if rng.random() < mutation_probability else valid_value

    url = re.sub(r"\{(\w+).*?\}", lambda match: quote(choose_field_value(match[1], 0.15), safe=""), path)
    names = _collect_field_names(app).get(path, ["state", "step", "action"])
    form = {
        name: choose_field_value(name, 1 / len(names))
        for name in names
        if name in valid_values or rng.random() < 0.5
    }
    request_options = {
        "data" if method == "POST" else "params": form,
        "headers": rng.choice((HTMX_HEADERS, {})),
    }
    send_request = partial(
        users[user_index].client.request, method, url, follow_redirects=False, **request_options
    )
    fuzz_context.run_input(
        (("anonymous", "student", "instructor")[user_index], method, url, form),
        lambda: _assert_no_server_error(send_request()),
    )
    if method == "POST" and not fuzz_context.quick and (rng.random() < 0.03 or not users[2].signed_in):
        del fuzz_context.users_and_values  # the request may have erased or signed out a user


TARGETS = {
    "lessons": fuzz_lessons,
    "formulas": fuzz_formulas,
    "answers": fuzz_answers,
    "markdown": fuzz_markdown,
    "models": fuzz_model_files,
    "codes": fuzz_code_files,
    "figures": fuzz_figures,
    "playground": fuzz_playground,
    "routes": fuzz_routes,
}
