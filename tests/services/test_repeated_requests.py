"""Idempotency of forms under a double click, a retry after a lost response, a reload and a stale page."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.pages import HTMX_HEADERS, ExerciseClient, get_exported_attempts
from tests.services.forms import get_hidden_fields, load_hidden_fields
from tests.services.staff import invite_colleague
from tests.services.users import PASSWORD


def post_and_discard_cookie(user, path, **form):
    """Send a form, and discard the cookie of its reply."""
    cookie = user.client.cookies["factortutor"]
    user.submit(path, **form)
    user.client.cookies.set("factortutor", cookie, domain="testserver.local")


def test_repeated_form_creates_one_class_and_a_fresh_form_another(ada):
    for expected_count in (1, 2):
        form = load_hidden_fields(ada, "/teach", "Make the class") | {"title": "Coding", "zone": "UTC"}
        with ThreadPoolExecutor(3) as pool:
            replies = pool.map(
                lambda data: ada.client.post("/teach", data=data, headers=HTMX_HEADERS), [form] * 3
            )
            assert len({response.headers["HX-Redirect"] for response in replies}) == 1
        assert ada.read_page("/teach").count("Coding") == expected_count


@pytest.mark.slow
def test_repeated_join_signs_in_and_keeps_the_work(class_fixture, ada):
    sam = class_fixture.browser()
    ExerciseClient(sam.client, "across").check(5, 7)
    form = {"name": "Sam", "login": "1001", "password": PASSWORD, "keep": "true"}
    post_and_discard_cookie(sam, f"/join/{ada.code}", **form)
    assert sam.submit(f"/join/{ada.code}", **form).signed_in
    assert len(get_exported_attempts(sam.client)) == 1
    guess = form | {"password": "another long password"}
    errors = [class_fixture.browser().post(f"/join/{ada.code}", **guess) for _ in range(6)]
    assert "already joined" in errors[0]
    assert "Too many" in errors[-1]


@pytest.mark.slow
def test_repeated_acceptance_of_an_invitation_succeeds(class_fixture, ada):
    link, cy = ada.submit(f"{ada.home}/instructors").link, class_fixture.browser()
    form = {"name": "Cy", "login": "cy", "password": PASSWORD}
    post_and_discard_cookie(cy, link, **form)
    assert "Ada's class" in cy.submit(link, **form).read_page("/teach")

    link, bob = ada.submit(f"{ada.home}/instructors").link, class_fixture.instructor("bob")
    form = load_hidden_fields(bob, link, "Teach it as Bob")
    assert [bob.submit(f"{link}/accept", **form).redirect_path for _ in range(2)] == [ada.home] * 2
    assert "has been used" in class_fixture.instructor("eve").post(f"{link}/accept", **form)


def test_repeated_invitation_gives_the_same_link_until_it_is_used(class_fixture, ada):
    path = f"{ada.home}/instructors"
    form = load_hidden_fields(ada, f"{ada.home}/settings", "Invite a co-instructor")
    link = ada.submit(path, **form).link
    assert ada.submit(path, **form).link == link
    next_form = get_hidden_fields(ada.response.text, "Make a link for another instructor")
    assert ada.submit(path, **next_form).link != link
    class_fixture.browser().submit(link, name="Cy", login="cy", password=PASSWORD)
    assert ada.submit(path, **form).link != link
    assert ada.client.get(link).status_code == 404


def test_repeated_reset_keeps_its_link_and_a_new_reset_revokes_it(ada, sam):
    path = ada.get_student_path("Sam") + "/reset"
    link = ada.submit(path, form_token="first").link
    assert ada.submit(path, form_token="first").link == link
    assert ada.client.get(link).status_code == 200
    ada.submit(path, form_token="second")
    assert ada.client.get(link).status_code == 404


def test_repeated_form_replaces_the_code_once(ada):
    form = load_hidden_fields(ada, f"{ada.home}/settings", "Replace the code")
    pages = [ada.submit(f"{ada.home}/code", **form).client.get(ada.home).text for _ in range(2)]
    first_code, second_code = (re.search(r'class="code">(.*?)<', page)[1] for page in pages)
    assert ada.code != first_code == second_code


def test_stale_settings_form_keeps_a_co_instructors_changes(class_fixture, ada):
    bob, path = invite_colleague(class_fixture, ada, "bob", "instructor"), f"{ada.home}/settings"
    loaded = load_hidden_fields(ada, path, "Save") | {"title": "Ada's class", "zone": "Europe/Lisbon"}
    bob.submit(path, **loaded | {"title": "Renamed"})  # with joining switched off
    for _ in range(2):
        ada.submit(path, **loaded | {"zone": "Asia/Tokyo", "joinable": "true"})
    assert "<title>Settings · Renamed" in (page := ada.client.get(path).text)
    assert "Joining by code is switched off" in page
    assert '"Asia/Tokyo" selected' in page
    assert "changed to “Renamed”" in ada.post(path, **loaded | {"title": "Conflict"})


def test_reloading_the_private_link_page_keeps_the_link(class_fixture):
    def get_link(response):
        return re.search(r'href="(http://testserver/me/link/.*?)"', response.text)[1]

    client = class_fixture.browser().client
    form = get_hidden_fields(client.get("/progress").text, "Make a private link for another device")
    page = client.post("/me/link", data=form)
    assert get_link(client.post("/me/link", data=form)) == get_link(page)
    assert get_link(client.get(page.url)) == get_link(page)
    assert "/me/link/" not in class_fixture.browser().client.get(page.url).text

    new_page = client.post("/me/link", data=get_hidden_fields(page.text, "Make a new link"))
    assert "has been replaced" in client.post("/me/link", data=form).text
    assert [client.get(get_link(response)).status_code for response in (page, new_page)] == [404, 200]
