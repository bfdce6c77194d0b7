"""Authorization of every route, requested with the real ids of one class."""

import re

import pytest
from sqlalchemy import select

from factortutor.db import tables
from tests.pages import HTMX_HEADERS, ExerciseClient
from tests.services.staff import invite_colleague
from tests.services.users import PASSWORD

pytestmark = pytest.mark.slow

SECRETS = ("Samantha Zed", "90210777", "Secret homework", "424242", "Ada&#39;s class", "Ada's class")
CLASS_PARAMETER_PATTERN = re.compile(r"\{(class_id|assignment_id|student_id|item_id|sitting_id|colleague)\}")
TABLES = (
    "classes",
    "accounts",
    "teachers",
    "assignments",
    "items",
    "extensions",
    "overrides",
    "verdicts",
    "hints",
)


def routes(router):
    for route in router.routes:
        if inner := getattr(route, "original_router", None):
            yield from routes(inner)
        for method in (getattr(route, "methods", None) or set()) - {"HEAD"}:
            yield method, route.path


@pytest.fixture
def class_data(class_fixture, ada):
    sam = class_fixture.student(ada, "Samantha Zed", "90210777")
    assignment_id = ada.assign("double", title="Secret homework", due="2199-01-01T00:00")
    problem = sam.problem(assignment_id).check(424242)
    ExerciseClient(sam.client, "across").check(424242, 1)
    test_path = sam.client.post("/revise", data={"make": "test", "lesson": "sample"}).url.path
    with class_fixture.site.database.open_connection() as connection:
        colleague = connection.scalar(select(tables.teachers.c.account_id))
    ids = {
        "class_id": ada.home.rpartition("/")[2],
        "student_id": ada.get_student_path("Samantha Zed").rpartition("/")[2],
        "assignment_id": assignment_id,
        "item_id": ada.items(assignment_id)[0],
        "sitting_id": problem.hidden["sitting"],
        "colleague": colleague,
        "test": test_path.rpartition("/")[2],
        "lesson": "sample",
        "lesson_id": "sample",
        "name": "double",
    }
    form = {
        **problem.hidden,
        "answer": str(2 * problem.n),
        "title": "Ada's class",
        "zone": "UTC",
        "exercise": "sample/varied",
        "name": "Changed",
        "login": "90210777",
        "points": "1",
        "reason": "Because",
        "role": "instructor",
        "due": "2199-02-01T00:00",
    }
    return sam, ids, form


def send_request(user, method, path, ids, form):
    url = re.sub(r"\{(\w+).*?\}", lambda match: ids.get(match[1], "x"), path)
    return user.client.request(
        method, url, data=form if method == "POST" else None, headers=HTMX_HEADERS if method == "POST" else {}
    )


def read_tables(class_fixture):
    with class_fixture.site.database.open_connection() as connection:
        return {name: set(connection.execute(select(tables.metadata.tables[name]))) for name in TABLES}


@pytest.mark.parametrize(
    "outsider_type", ["a stranger", "a classmate", "another class's student", "another instructor"]
)
def test_unauthorized_users_cannot_read_or_change_a_class(class_fixture, ada, class_data, outsider_type):
    sam, ids, form = class_data
    bob = class_fixture.instructor("bob")
    outsider = {
        "a stranger": class_fixture.browser,
        "a classmate": lambda: class_fixture.student(ada, "Kim", "2"),
        "another class's student": lambda: class_fixture.student(bob, "Kim", "2"),
        "another instructor": lambda: bob,
    }[outsider_type]()
    create_class_route = ("POST", "/teach")  # allowed for any instructor
    all_routes = [
        route
        for route in routes(class_fixture.app)
        if route != create_class_route or outsider_type != "another instructor"
    ]
    all_routes.sort(key=lambda route: route[1] == "/signout")
    assert len(all_routes) > 60
    before = read_tables(class_fixture)
    allowed = SECRETS[2::2] + SECRETS[5:] if outsider_type == "a classmate" else ()
    for method, path in all_routes:
        response = send_request(outsider, method, path, ids, form)
        assert response.status_code < 500, path
        assert [secret for secret in SECRETS if secret in response.text and secret not in allowed] == [], path
        is_shared = (
            outsider_type == "a classmate" and path.startswith("/assignments") and "restart" not in path
        )
        if CLASS_PARAMETER_PATTERN.search(path) and not is_shared:
            assert response.status_code in (401, 404) or response.url.path == "/signin", path
    assert sam.signed_in
    assert read_tables(class_fixture) == before


def test_foreign_ids_are_not_found_under_an_own_class(class_fixture, ada, class_data):
    _, ids, form = class_data
    bob = class_fixture.instructor("bob")
    class_fixture.student(bob, "Kim", "2")
    assignment_id = bob.assign("double")
    own_ids = {
        "class_id": bob.home,
        "student_id": bob.get_student_path("Kim"),
        "assignment_id": assignment_id,
        "item_id": bob.items(assignment_id)[0],
    }
    own_ids = {name: value.rpartition("/")[2] for name, value in own_ids.items()}
    before = read_tables(class_fixture)
    for method, path in routes(class_fixture.app):
        for foreign_name in set(CLASS_PARAMETER_PATTERN.findall(path)) - {"class_id", "colleague"}:
            assert (
                send_request(
                    bob, method, path, ids | own_ids | {foreign_name: ids[foreign_name]}, form
                ).status_code
                == 404
            ), (
                path,
                foreign_name,
            )
    assert read_tables(class_fixture) == before


def test_same_requests_succeed_for_the_class_instructor(class_fixture, ada, class_data):
    """This shows that the other tests' requests are well formed."""
    _, ids, form = class_data
    destructive_suffixes = ("/edit", "/withdraw", "/remove", "{student_id}/erase", "{class_id}/erase")

    def get_rank(route):
        method, path = route
        for rank, suffix in enumerate(destructive_suffixes, start=1):
            if method == "POST" and path.endswith(suffix):
                return rank
        return 0

    class_routes = [route for route in routes(class_fixture.app) if CLASS_PARAMETER_PATTERN.search(route[1])]
    for method, path in sorted(class_routes, key=get_rank):
        assert send_request(ada, method, path, ids, form).status_code == 200, path
    assert "do not match" in class_fixture.browser().post("/signin", login="90210777", password=PASSWORD)


def test_grader_can_only_read_override_and_extend(class_fixture, ada, class_data):
    sam, ids, form = class_data
    grader = invite_colleague(class_fixture, ada, "gus", "grader")
    before, allowed = read_tables(class_fixture), set()
    for method, path in routes(class_fixture.app):
        if path.startswith("/teach"):
            status = send_request(grader, method, path, ids, form).status_code
            assert status in (200, 403), path
            if status == 200:
                allowed.add(f"{method} {re.sub(r'{.*?}', '*', path)}")
    assert allowed == {
        "GET /teach",
        "GET /teach/*",
        "GET /teach/*/exercises/*/*",
        "GET /teach/*/assignments",
        "GET /teach/*/assignments/*",
        "GET /teach/*/grades",
        "GET /teach/*/grades.csv",
        "GET /teach/*/attempts.csv",
        "GET /teach/*/students",
        "GET /teach/*/students/*",
        "GET /teach/*/students/*/problems/*",
        "POST /teach/*/students/*/assignments/*/extension",
        "POST /teach/*/students/*/assignments/*/items/*/override",
    }
    for method, path in routes(class_fixture.app):
        if not path.startswith(("/teach", "/signout", "/me/erase")):
            assert send_request(grader, method, path, ids, form).status_code < 500, path
    after = read_tables(class_fixture)
    # The grader's preview of the assignment adds verdicts of their own.
    assert {name for name in TABLES if after[name] != before[name]} - {"verdicts"} == {
        "extensions",
        "overrides",
    }
    assert sam.signed_in
