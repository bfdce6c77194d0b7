"""Joining a class, sessions, passwords and one-time links."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from sqlalchemy import select

from factortutor.cli.invite import invite
from factortutor.db import tables
from factortutor.services import accounts
from tests.pages import ExerciseClient, get_exported_attempts
from tests.services.users import PASSWORD, Instructor


def dump_database(class_fixture):
    with class_fixture.site.database.open_connection() as connection:
        return str([connection.execute(select(table)).all() for table in tables.metadata.sorted_tables])


def test_first_instructor_revokes_all_first_instructor_links(class_fixture):
    first, second = (accounts.create_first_instructor_link(class_fixture.site.database) for _ in range(2))
    form = {"name": "Ada", "login": "ada", "password": PASSWORD}
    assert "Your classes" in class_fixture.browser().submit(f"/welcome/{first}", **form).read_page("/class")
    for secret in (first, second):
        assert "has been used" in class_fixture.browser().post(
            f"/welcome/{secret}", **form | {"login": "eve"}
        )
    assert accounts.create_first_instructor_link(class_fixture.site.database) is None


def test_invite_command_creates_and_resets_an_instructor(class_fixture, database_url):
    def create_link(*arguments):
        return (
            CliRunner()
            .invoke(invite, ["--database", database_url, "--site", "http://testserver", *arguments])
            .stdout
        )

    ada = class_fixture.browser().submit(create_link().strip(), name="Ada", login="ada", password=PASSWORD)
    class_fixture.browser().submit(create_link("--reset", "ADA").strip(), password="another long password")
    assert not ada.signed_in
    assert "do not match" in class_fixture.browser().post("/signin", login="ada", password=PASSWORD)
    assert class_fixture.browser().submit("/signin", login="ada", password="another long password").signed_in


@pytest.mark.slow
def test_joining_transfers_work_and_old_cookies_are_invalid(class_fixture, ada):
    laptop = class_fixture.browser()
    ExerciseClient(laptop.client, "across").check(5, 7)
    anonymous_cookie = laptop.client.cookies["factortutor"]
    class_fixture.student(ada, number="ab 12", browser=laptop)
    phone = class_fixture.browser().submit("/signin", login=" AB12", password=PASSWORD)
    assert [attempt["raw"] for attempt in get_exported_attempts(phone.client)] == [["5", "7"]]
    session_cookie = laptop.client.cookies["factortutor"]
    assert get_exported_attempts(laptop.submit("/signout").client) == []
    for old_cookie in (anonymous_cookie, session_cookie):
        replaying_user = class_fixture.browser()
        replaying_user.client.cookies.set("factortutor", old_cookie, domain="testserver.local")
        assert "signed out" in replaying_user.post("/lessons/sample/exercises/across", sitting="a", token="b")
        assert (get_exported_attempts(replaying_user.client), replaying_user.signed_in) == ([], False)
    assert phone.signed_in


@pytest.mark.slow
def test_anonymous_work_is_transferred_only_on_request(class_fixture, sam):
    shared = class_fixture.browser()
    ExerciseClient(shared.client, "across").check(5, 7)
    assert get_exported_attempts(shared.submit("/signin", login="1001", password=PASSWORD).client) == []


@pytest.mark.slow
def test_private_link_gives_no_access_to_an_account(class_fixture, ada):
    laptop, phone, stranger = class_fixture.browser(), class_fixture.browser(), class_fixture.browser()
    own_link, foreign_link = (
        user.client.post("/me/link").text.split('"secret"><a href="')[1].split('"')[0]
        for user in (laptop, stranger)
    )
    phone.client.post(own_link)
    ExerciseClient(phone.client, "across").check(5, 7)
    class_fixture.student(ada, browser=laptop)
    assert (phone.signed_in, get_exported_attempts(phone.client)) == (False, [])
    assert class_fixture.browser().client.post(own_link).status_code == 404
    assert "without an account" in laptop.post(foreign_link)
    assert "without an account" in laptop.post("/me/link")
    assert "only its instructor" in laptop.post("/me/erase")
    assert (len(get_exported_attempts(laptop.client)), get_exported_attempts(stranger.client)) == (1, [])


@pytest.mark.parametrize(
    ("form", "message", "code"),
    [
        ({"login": "１００１"}, "already joined", "student-number-taken"),
        ({"password": "short"}, "10 to 200", "invalid-password-length"),
        ({"password": "aaaaaaaaaaaa"}, "too easy", "weak-password"),
        ({"name": "a\x00b"}, "your name", "control-character"),
        ({"login": " "}, "student number", "empty-text"),
    ],
)
def test_join_rejects_invalid_fields(class_fixture, ada, sam, form, message, code):
    valid_form = {"name": "Kim", "login": "2", "password": PASSWORD}
    user = class_fixture.browser()
    assert message in user.post(f"/join/{ada.code.lower()}", **valid_form | form)
    assert user.error_code == code


def test_join_rejects_closed_class_and_replaced_code(class_fixture, ada):
    form = {"name": "Kim", "login": "2", "password": PASSWORD}
    ada.submit(f"{ada.home}/settings", title="T", zone="UTC")
    assert "not taking new students" in class_fixture.browser().post(f"/join/{ada.code}", **form)
    ada.submit(f"{ada.home}/code")
    assert "No class has that code" in class_fixture.browser().post(f"/join/{ada.code}", **form)


def test_no_password_or_secret_is_stored_in_plaintext(class_fixture, ada, sam):
    link = ada.submit(f"{ada.home}/instructors").link.rpartition("/")[2]
    stored = dump_database(class_fixture)
    assert "$argon2id$" in stored
    assert not [secret for secret in (PASSWORD, link, sam.client.cookies["factortutor"]) if secret in stored]


@pytest.mark.slow
def test_rate_limit_spares_other_logins_at_the_same_address(class_fixture, ada, sam, set_time):
    class_fixture.student(ada, "Kim", "1002")
    set_time("2030-01-01T10:00:00")
    users = [class_fixture.browser() for _ in range(12)]
    with ThreadPoolExecutor(4) as pool:
        errors = list(pool.map(lambda user: user.post("/signin", login="1001", password="guess"), users))
    assert 5 <= sum("do not match" in error for error in errors) <= 6
    assert "Too many" in class_fixture.browser().post("/signin", login="1001", password=PASSWORD)
    assert class_fixture.browser().submit("/signin", login="1002", password=PASSWORD).signed_in
    set_time("2030-01-01T10:00:31")
    assert class_fixture.browser().submit("/signin", login="1001", password=PASSWORD).signed_in


@pytest.mark.slow
def test_rate_limit_spares_the_same_login_at_another_address(class_fixture, sam):
    for _ in range(6):
        class_fixture.browser().post("/signin", login="1001", password="guess")
    assert (
        class_fixture.browser(address="10.0.0.2").submit("/signin", login="1001", password=PASSWORD).signed_in
    )


@pytest.mark.slow
def test_same_login_in_two_classes_has_separate_accounts(class_fixture, ada, sam):
    class_fixture.student(bob := class_fixture.instructor("bob"))
    assert "more than one class" in class_fixture.browser().post("/signin", login="1001", password=PASSWORD)
    assert "Bob's class" in class_fixture.browser().submit(
        "/signin", login="1001", password=PASSWORD, code=bob.code
    ).read_page("/class")
    bob.submit(bob.get_student_path("Sam") + "/reset")
    assert sam.signed_in


@pytest.mark.slow
def test_reset_password_change_and_sign_out_end_other_sessions(class_fixture, ada, sam):
    link = ada.submit(ada.get_student_path("Sam") + "/reset").link
    assert not sam.signed_in
    first = class_fixture.browser().submit(link, password="a second password")
    assert "has been used" in class_fixture.browser().post(link, password="a third password")
    for path, form in [
        ("/account/signout-others", {}),
        ("/account/password", {"old": "a second password", "password": PASSWORD}),
    ]:
        other = class_fixture.browser().submit("/signin", login="1001", password="a second password")
        assert (first.submit(path, **form).signed_in, other.signed_in) == (True, False)
    assert "not your present" in first.post("/account/password", old="wrong", password=PASSWORD)


def test_session_expires(sam, set_time):
    set_time("2099-01-01T00:00:00")
    assert not sam.signed_in


@pytest.mark.parametrize("target", ["//evil.example", "https://evil.example", "/\\evil.example", "/a/../.."])
@pytest.mark.slow
def test_sign_in_redirects_only_within_the_site(class_fixture, sam, target):
    assert (
        class_fixture.browser().submit("/signin", login="1001", password=PASSWORD, next=target).redirect_path
        == "/class"
    )


@pytest.mark.slow
def test_cross_site_form_is_rejected(ada, sam):
    for headers in ({"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "null"}):
        assert ada.client.post(ada.get_student_path("Sam") + "/remove", headers=headers).status_code == 403
    assert sam.signed_in


@pytest.mark.slow
def test_removed_student_keeps_attempts_until_erased(class_fixture, ada, sam):
    ExerciseClient(sam.client, "double").check(424242)
    page, link = ada.get_student_path("Sam"), ada.submit(ada.get_student_path("Sam") + "/reset").link
    sam = class_fixture.browser().submit(link, password=PASSWORD)
    assert "Remove this student" in ada.post(page + "/erase")
    ada.submit(page + "/remove")
    assert not sam.signed_in
    assert "removed you" in class_fixture.browser().post("/signin", login="1001", password=PASSWORD)
    assert "424242" in ada.read_page(page)
    assert "424242" not in ada.read_page(ada.home)
    ada.submit(page + "/readmit")
    assert (
        len(
            get_exported_attempts(
                class_fixture.browser().submit("/signin", login="1001", password=PASSWORD).client
            )
        )
        == 1
    )
    ada.submit(page + "/remove").submit(page + "/erase")
    assert not [text for text in ("424242", "'Sam'") if text in dump_database(class_fixture)]


@pytest.mark.slow
def test_co_instructor_lifecycle_and_class_erasure(class_fixture, ada, sam):
    sam.problem(ada.assign("double")).check(424242)
    bob, cy = class_fixture.instructor("bob"), class_fixture.browser(Instructor)
    bob.submit(ada.submit(f"{ada.home}/instructors").link + "/accept")
    cy.submit(ada.submit(f"{ada.home}/instructors").link, name="Cy", login="cy", password=PASSWORD)
    assert "has been used" in sam.post(ada.submit(f"{ada.home}/instructors").link + "/accept")
    unused_link = bob.submit(f"{ada.home}/instructors").link
    assert "Sam" in bob.read_page(f"{ada.home}/students")
    remove_url = (
        ada.client.get(f"{ada.home}/settings").text.split("Bob <small>")[1].split('action="')[1].split('"')[0]
    )
    cy.submit(remove_url)
    assert bob.client.get(ada.home).status_code == 404
    assert "has been used" in bob.post(unused_link + "/accept")
    assert "You alone teach" in bob.post("/me/erase")
    assert "exactly" in ada.post(f"{ada.home}/erase", title="no")
    ada.submit(f"{ada.home}/erase", title="Ada's class")
    assert [
        text
        for text in ("424242", "'Sam'", "Homework", "Bob's class")
        if text in dump_database(class_fixture)
    ] == ["Bob's class"]
