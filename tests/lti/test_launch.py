"""Launch validation, account provisioning, and sessions in frames and tabs."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import jwt
import pytest
from click.testing import CliRunner

from factortutor.cli.lms import lms as lms_command
from factortutor.common.errors import InputError
from factortutor.db import accounts, lti_tables, tables
from factortutor.services.practice import get_current_time
from tests.lti.lms import CLAIM, INSTRUCTOR, LEARNER, ROLES, get_key_pair, parse_first_form
from tests.pages import ExerciseClient, get_exported_attempts

pytestmark = pytest.mark.slow

LESSON = {"custom": {"lesson": "sample"}}


def build_number_claim(number):
    return {f"{CLAIM}lis": {"person_sourcedid": number}}


def test_course_maps_to_one_class_and_user_to_one_account(lti):
    ada = lti.launch("ada", LEARNER, item=LESSON, claims=build_number_claim("2027001"))
    assert "A sample lesson" in ada.page.text
    assert ada.account == {"name": "Ada", "login": "2027001"}
    ExerciseClient(ada, "double").check(1)
    relaunched = lti.launch("ada", LEARNER, name="Ada King")
    assert (relaunched.account, len(get_exported_attempts(relaunched))) == (
        {"name": "Ada King", "login": "2027001"},
        1,
    )
    assert get_exported_attempts(lti.launch("ada", LEARNER, course="c2")) == []

    for course in ("c1", "c1", "c2"):
        lti.launch("grace", INSTRUCTOR, LEARNER, course=course)
    class_rows = lti.list_rows(tables.classes)
    assert {(row.title, row.joinable) for row in class_rows} == {
        (f"Coding theory c{k}", False) for k in (1, 2)
    }
    (grace,) = (row for row in lti.list_rows(tables.accounts) if not row.class_id)
    assert {row[:2] for row in lti.list_rows(tables.teachers)} == {(row.id, grace.id) for row in class_rows}
    assert grace.password is None


def test_same_name_and_number_give_a_separate_account(lti):
    ExerciseClient(lti.launch("ada", LEARNER, claims=build_number_claim("7")), "double").check(1)
    other = lti.launch("eve", LEARNER, name="Ada", claims=build_number_claim("7"))
    assert (get_exported_attempts(other), other.account["login"][:4]) == ([], "lms-")
    assert (
        lti.launch("bob", LEARNER, claims=build_number_claim("$Person.sourcedId")).account["login"][:4]
        == "lms-"
    )


def test_other_roles_are_anonymous_and_cannot_select_content(lti):
    item = lti.select_content("grade:sample")
    for roles in (
        [],
        [f"{ROLES}institution/person#Instructor", f"{ROLES}system/person#Administrator"],
        [f"{ROLES}membership#Mentor"],
    ):
        visitor = lti.launch("tom", *roles, item=item)
        assert ('data-lesson="sample"' in visitor.page.text, visitor.account) == (True, None)
        assert lti.launch("tom", *roles, picking=True).page.status_code == 403
    assert lti.launch("tom", LEARNER, picking=True).page.status_code == 403
    assert [row.name for row in lti.list_rows(tables.accounts)] == ["Grace"]


def test_removed_student_sees_an_error_in_the_frame(lti):
    ada = lti.launch("ada", LEARNER)
    with lti.database.begin_transaction() as connection:
        accounts.update_account(
            connection, accounts.find_accounts(connection)[0].id, removed=get_current_time()
        )
    page = lti.launch("ada", LEARNER).page
    assert "has removed you" in page.text
    assert page.headers["content-security-policy"].endswith(f"frame-ancestors 'self' {lti.lms.url}")
    assert ada.account is None


def test_launch_is_single_use_across_replicas(lti_each_database):
    urls = [lti_each_database.url, lti_each_database.start_replica()]
    browsers = [lti_each_database.open_browser(url=url) for url in urls * 3]
    fields = browsers[0].get_launch_fields(lti_each_database.lms.link("ada", LEARNER))
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(lambda browser: browser.post_launch(fields).status_code, browsers)
        assert sorted(statuses) == [200] + [400] * 5
        # First launches that coincide make one class, and one account each.
        launch_fields = [
            browser.get_launch_fields(lti_each_database.lms.link(f"u{k % 2}", LEARNER, course="c2"))
            for k, browser in enumerate(browsers)
        ]
        assert set(
            pool.map(lambda browser, fields: browser.post_launch(fields).status_code, browsers, launch_fields)
        ) == {200}
    assert (
        len(lti_each_database.list_rows(tables.classes)),
        len(lti_each_database.list_rows(tables.accounts)),
    ) == (2, 3)
    assert browsers[0].get("/lti/keys").json() == browsers[1].get("/lti/keys").json()


def test_launch_with_an_invalid_claim_is_rejected(lti):
    for claims, reason in (
        ({"iss": "https://other.example"}, "another issuer"),
        ({"aud": "other"}, "another tool"),
        ({"aud": ["tutor", "other"], "azp": "other"}, "another tool"),
        ({f"{CLAIM}deployment_id": "2"}, "deployment, 2, is not registered"),
        ({f"{CLAIM}version": "1.1"}, "not a whole LTI 1.3 message"),
        ({f"{CLAIM}resource_link": "text"}, "not a whole LTI 1.3 message"),
        ({f"{CLAIM}roles": "Instructor"}, "roles is missing or cannot be used"),
        ({"sub": "a\x00"}, "sub is missing or cannot be used"),
    ):
        page = lti.launch("ada", LEARNER, claims=claims).page
        assert (page.status_code, reason in page.text) == (400, True), claims
    assert lti.list_rows(tables.accounts) == []
    assert lti.launch("ada", LEARNER, claims={"aud": ["other", "tutor"]}).account


def test_altered_id_token_is_rejected(lti):
    browser, valid_key = lti.open_browser(), get_key_pair("first")[0]
    for changes, key, algorithm, reason in (
        ({f"{CLAIM}roles": [INSTRUCTOR]}, get_key_pair("second")[0], "RS256", "signature"),
        ({}, None, "none", "signature"),
        ({}, "k" * 32, "HS256", "signature"),
        ({"exp": int(time.time()) - 120}, valid_key, "RS256", "expired"),
        ({"nonce": "of another login"}, valid_key, "RS256", "another login"),
    ):
        fields = browser.get_launch_fields(lti.lms.link("ada", LEARNER))
        claims = jwt.decode(fields["id_token"], options={"verify_signature": False}) | changes
        headers = {"kid": jwt.get_unverified_header(fields["id_token"])["kid"]}
        page = browser.post_launch(fields | {"id_token": jwt.encode(claims, key, algorithm, headers)})
        assert (page.status_code, reason in page.text) == (400, True), reason
    assert lti.list_rows(tables.accounts) == []


def test_platform_can_rotate_its_key(lti):
    assert lti.launch("ada", LEARNER).account
    lti.lms.key = "second"
    assert lti.launch("ada", LEARNER).account


def test_frame_gets_no_cookie_and_only_its_platform_can_embed_it(lti):
    ada = lti.launch("ada", LEARNER, item=LESSON)
    assert ada.page.headers["content-security-policy"].endswith(f"frame-ancestors 'self' {lti.lms.url}")
    assert (ada.page.headers["cache-control"], "masthead" in ada.page.text) == ("no-store", False)
    assert ada.get("/lessons/sample").headers["content-security-policy"].endswith("frame-ancestors 'self'")
    assert ada.post("/lti/launch", headers=ada.fetch_headers).status_code == 400
    assert not ada.cookies


def test_tab_launch_signs_in_only_the_initiating_browser(lti):
    ada = lti.launch("ada", LEARNER, item=LESSON, dest="document")
    assert (ada.page.url.path, ada.account["name"], list(ada.cookies)) == (
        "/lessons/sample",
        "Ada",
        ["factortutor"],
    )
    foreign_fields = lti.open_browser("document").get_launch_fields(lti.lms.link("eve", LEARNER))
    assert "began in another browser" in ada.post_launch(foreign_fields).text
    assert ada.account["name"] == "Ada"


def test_launch_without_fetch_metadata_works_in_frame_and_tab(lti):
    ada = lti.launch("ada", LEARNER, item=LESSON, dest=None)
    assert ada.account["name"] == "Ada"
    tab_url, other = unescape(re.search(r'data-in-a-tab="(.*?)"', ada.page.text)[1]), lti.open_browser()
    del ada.headers["tutor-sign-in"]
    assert (other.get(tab_url).status_code, other.account, ada.account) == (400, None, None)
    assert (ada.get(tab_url).url.path, ada.account["name"]) == ("/lessons/sample", "Ada")


def test_only_the_frame_can_transfer_its_session_to_a_tab(lti):
    action, fields = parse_first_form(lti.launch("ada", LEARNER).page.text)
    tab = lti.open_browser("document")
    assert tab.post(action, data=fields, headers=tab.fetch_headers).status_code == 403
    assert tab.account is None
    for to, expected_path in (("/glossary", "/glossary"), (f"//{lti.lms.url[7:]}/keys", "/")):
        assert tab.post(action, data=fields | {"to": to}).url == lti.url + expected_path
    assert tab.post(action, data=parse_first_form(lti.launch("tom").page.text)[1]).status_code == 200
    assert tab.account["name"] == "Ada"


def test_lms_command_lists_updates_and_removes_a_platform(lti):
    def run_command(*arguments, **options):
        return CliRunner().invoke(lms_command, [*arguments, "--database", lti.settings.database], **options)

    lti.launch("ada", LEARNER, item=lti.select_content("grade:sample"))
    output = lti.lms.register(lti.url, "--database", lti.settings.database, "--deployment", "2").output
    assert all(f"{lti.url}/lti/{name}\n" in output for name in ("login", "launch", "keys"))
    assert lti.launch("ada", LEARNER, claims={f"{CLAIM}deployment_id": "2"}).account
    assert "campus: 2 classes" in run_command("list").output

    common_arguments = [
        "--deployment",
        "1",
        *(f"--{name}-url=https://lms.example/{name}" for name in ("auth", "token", "keys")),
    ]
    for name, extra_arguments, reason in (
        ("campus", [], "another issuer"),
        ("new", ["--issuer", lti.lms.url], "registered already"),
        ("new", ["--token-url", "http://lms.example/token"], "https://"),
        ("new", ["--site", "https://lms.example; script-src *"], "https://"),
    ):
        error = run_command(
            "add",
            name,
            "--issuer",
            "https://lms.example",
            "--client-id",
            "tutor",
            *common_arguments,
            *extra_arguments,
        ).exception
        assert (type(error), reason in str(error)) == (InputError, True)

    assert run_command("remove", "campus", input="n\n").exit_code == 1
    assert run_command("remove", "campus", input="y\n").exit_code == 0
    assert "not registered here" in lti.open_browser().get(lti.lms.link("ada", LEARNER)).text
    assert (len(lti.list_rows(tables.classes)), lti.list_rows(lti_tables.columns)) == (2, [])


def test_names_and_numbers_from_the_lms_lose_only_control_characters(lti):
    ada = lti.launch("ada", LEARNER, name="Ada\u200f \u202eKing\x07", claims=build_number_claim("20\u00a027"))
    assert ada.account == {"name": "Ada\u200f King", "login": "20 27"}
