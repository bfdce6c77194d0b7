"""Granting and revoking the instructor and grader roles. `test_access.py` covers each route."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from factortutor.cli.invite import invite
from tests.services.staff import get_colleague_url, invite_colleague
from tests.services.users import PASSWORD


def can_manage(user, class_url):
    return user.client.get(f"{class_url}/settings").status_code == 200


@pytest.mark.slow
def test_grader_can_create_classes_only_while_promoted(class_fixture, ada):
    gus = invite_colleague(class_fixture, ada, "gus", "grader")
    colleague_url = get_colleague_url(class_fixture, ada, "gus")
    assert "Make the class" not in gus.read_page("/teach")
    assert "Settings" not in gus.read_page(f"{ada.home}/grades")
    ada.submit(f"{colleague_url}/role", role="instructor")
    assert can_manage(gus, ada.home)
    assert "Make the class" in gus.read_page("/teach")
    ada.submit(f"{colleague_url}/role", role="grader")
    assert not can_manage(gus, ada.home)
    ada.submit(f"{colleague_url}/remove")
    assert "cannot make classes" in gus.post("/teach", title="Mine", zone="UTC")


def test_role_is_per_class_and_grader_invitation_demotes_nobody(class_fixture, ada):
    bob = class_fixture.instructor("bob")
    for user in (bob, ada):
        user.submit(ada.submit(f"{ada.home}/instructors", role="grader").link + "/accept")
    assert "Overview" in bob.read_page(ada.home)
    assert (can_manage(bob, ada.home), can_manage(bob, bob.home)) == (False, True)
    assert can_manage(ada, ada.home)


def test_co_instructor_can_create_a_class_after_erasing_their_last(class_fixture, ada):
    bob = invite_colleague(class_fixture, ada, "bob", "instructor")
    bob.submit(f"{ada.home}/erase", title="Ada's class")
    assert can_manage(bob, bob.create_class().home)


@pytest.mark.slow
def test_demotion_revokes_the_links_that_the_instructor_copied(class_fixture, ada, sam):
    class_fixture.student(ada, "Kim", "2")
    bob = invite_colleague(class_fixture, ada, "bob", "instructor")
    invitation = bob.submit(f"{ada.home}/instructors").link
    own_reset = bob.submit(bob.get_student_path("Sam") + "/reset").link
    other_reset = ada.submit(ada.get_student_path("Kim") + "/reset").link
    ada.submit(get_colleague_url(class_fixture, ada, "bob") + "/role", role="grader")
    assert "has been used" in bob.post(f"{invitation}/accept")
    assert [bob.client.get(link).status_code for link in (own_reset, other_reset)] == [404, 200]


def test_last_instructor_cannot_leave_a_class_to_its_graders(class_fixture, ada):
    gus = invite_colleague(class_fixture, ada, "gus", "grader")
    own_url = get_colleague_url(class_fixture, ada, "ada")
    assert "needs an instructor" in ada.post(f"{own_url}/role", role="grader")
    assert "needs an instructor" in ada.post(f"{own_url}/remove")
    assert "You alone teach" in ada.post("/me/erase")
    assert not gus.submit("/me/erase").signed_in


def test_concurrent_mutual_demotions_leave_one_instructor(class_fixture, ada):
    bob = invite_colleague(class_fixture, ada, "bob", "instructor")
    urls = [get_colleague_url(class_fixture, ada, login) + "/role" for login in ("bob", "ada")]
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda user, url: user.post(url, role="grader"), (ada, bob), urls))
    assert sorted(can_manage(user, ada.home) for user in (ada, bob)) == [False, True]


def test_host_can_invite_an_instructor_to_a_class(class_fixture, ada, database_url):
    arguments = ["--database", database_url, "--site", "http://testserver", "--class"]
    assert "No class has the id" in str(CliRunner().invoke(invite, [*arguments, "missing"]).exception)
    link = CliRunner().invoke(invite, [*arguments, ada.home.rpartition("/")[2]]).stdout.strip()
    assert can_manage(
        class_fixture.browser().submit(link, name="Bob", login="bob", password=PASSWORD), ada.home
    )
