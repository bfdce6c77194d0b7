"""The overview's list of stuck students, and the "Hide names" option."""

import re
from html import unescape

import pytest

from factortutor.services import analytics
from factortutor.web.routes.teach import analytics as analytics_routes
from tests.pages import ExerciseClient


@pytest.mark.slow
def test_stuck_list_states_its_limit_and_links_to_the_rest(class_fixture, ada, monkeypatch):
    for module in (analytics, analytics_routes):
        monkeypatch.setattr(module, "MAX_STUCK_ROWS", 2)
    for number in range(3):
        ExerciseClient(class_fixture.student(ada, f"Kim {number}", str(number)).client, "double").check(
            1
        ).check(2).check(3)
    page = ada.client.get(f"{ada.home}?period=week").text
    assert (page.count("last tried"), "The latest 2 of 3 are shown" in page) == (2, True)
    url = unescape(re.search(r'href="([^"]*)">Show all 3<', page)[1])
    assert ("period=week" in url, ada.read_page(url).count("last tried")) == (True, 3)


@pytest.mark.slow
def test_stuck_list_includes_students_who_are_out_of_attempts(class_fixture, ada, sam, set_time):
    set_time("2027-03-01T10:00:00")
    assignment_id = ada.assign("double", **{"tries sample/double": "2"})
    sam.problem(assignment_id).check(1).check(2)
    class_fixture.student(ada, "Kim", "2").problem(assignment_id).check(1)
    problem = class_fixture.student(ada, "Lee", "3").problem(assignment_id).check(1)
    problem.check(2 * problem.n)
    ada.problem(assignment_id).check(1).check(2)
    assert re.findall(r"(\w+) last tried 2 out of attempts", ada.read_page(ada.home)) == ["Sam"]
    assert ada.read_page(ada.home).count("last tried") == 1
    set_time("2027-03-01T11:00:00")
    assert "last tried" not in ada.read_page(f"{ada.home}?period=now")
    ada.submit(f"{ada.home}/assignments/{assignment_id}/withdraw")
    assert "last tried" not in ada.read_page(ada.home)


@pytest.mark.slow
def test_names_stay_hidden_on_other_tabs(class_fixture, ada):
    sam = class_fixture.student(ada, "Samantha", "90210777")
    sam.problem(ada.assign("double")).check(1).check(2).check(3)
    urls = [ada.home + path for path in ("/students", "/grades", "/exercises/sample/double", "")]
    assert all("Samantha" in ada.read_page(url) for url in urls)
    ada.client.get(f"{ada.home}?nameless=true")
    assert [url for url in urls if re.search("Samantha|90210777", ada.client.get(url).text)] == []
