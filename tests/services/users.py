"""HTTP clients for instructors and students, each with its own cookies."""

import csv
import re
from html import unescape
from io import StringIO

from fastapi.testclient import TestClient

from factortutor.db.tokens import OneTimeToken
from factortutor.markup.markdown import strip_markup
from factortutor.services import accounts
from tests.pages import HTMX_HEADERS, ExerciseClient

PASSWORD = "correct horse battery"


def parse_form(html, action):
    """Return the enabled inputs of the form that posts to `action`. Checkboxes give lists."""
    values = {}
    form = re.search(rf'<form[^>]* action="{re.escape(action)}".*?</form>', html, re.S)[0]
    for tag in re.findall(r"<input[^>]*>", form):
        attributes = {name: unescape(value) for name, value in re.findall(r'([\w-]+)="(.*?)"', tag)}
        if attributes.get("type") == "checkbox":
            if " checked" in tag:
                values.setdefault(attributes["name"], []).append(attributes["value"])
        elif " disabled" not in tag:
            values[attributes["name"]] = attributes.get("value", "")
    return values


class User:
    def __init__(self, client):
        self.client = client
        client.get("/")

    def post(self, path, **form):
        """Post a form, and return the error message or "". `redirect_path` is then the redirect's target."""
        self.response = self.client.post(path, data=form, headers=HTMX_HEADERS)
        self.redirect_path = self.response.headers.get("HX-Redirect", "").partition("?")[0]
        return unescape(self.response.text) if "Tutor-Refused" in self.response.headers else ""

    def submit(self, path, **form):
        """Post a form, and assert that it succeeds."""
        error = self.post(path, **form)
        assert not error, error
        assert self.response.status_code == 200
        return self

    def read_form(self, path):
        """Return the values that a browser would submit from the form at `path` that posts to `path`."""
        return parse_form(self.client.get(path).text, path)

    def read_page(self, path):
        return strip_markup(self.client.get(path).text)

    @property
    def error_code(self):
        return self.response.headers.get("Tutor-Refused")

    @property
    def link(self):
        return re.search(r"/welcome/[\w-]+", self.response.text)[0]

    @property
    def signed_in(self):
        return self.client.get("/account", follow_redirects=False).status_code == 200

    def problem(self, assignment, number=1):
        return ExerciseClient(self.client, f"problem.{number}", f"/assignments/{assignment}")

    def get_score(self, assignment):
        return float(re.search(r"Score: ([\d.]+)", self.read_page(f"/assignments/{assignment}"))[1])


class Instructor(User):
    def create_class(self, title="Signals", zone="Europe/Lisbon"):
        self.home = self.submit("/teach", title=title, zone=zone).redirect_path
        self.code = re.search(r'class="code">(.*?)<', self.client.get(self.home).text)[1]
        return self

    def assign(self, *exercises, assignment_id=None, **form):
        """Create an assignment, or edit `assignment_id`, and return its id. Lessons default to `sample`."""
        keys = [name if "/" in name else f"sample/{name}" for name in exercises]
        page = f"{assignment_id}/edit" if assignment_id else "new"
        self.submit(f"{self.home}/assignments/{page}", **{"title": "Homework", "exercise": keys} | form)
        return self.redirect_path.rpartition("/")[2]

    def get_student_path(self, name):
        return re.search(rf'href="([^"]*)">{name}<', self.client.get(f"{self.home}/students").text)[1]

    def items(self, assignment):
        return re.findall(
            r"/items/(\w+)/regrade", self.client.get(f"{self.home}/assignments/{assignment}").text
        )

    def download_csv(self, name="grades.csv", **query):
        response = self.client.get(f"{self.home}/{name}", params=query)
        return list(csv.reader(StringIO(response.content.decode("utf-8-sig"))))


class ClassFixture:
    """A factory of clients for one running application."""

    def __init__(self, client):
        self.app = client.app
        self.site = client.app.state.context

    def browser(self, user_class=User, address="10.0.0.1"):
        return user_class(TestClient(self.app, client=(address, 1)))

    def instructor(self, login="ada"):
        with self.site.database.begin_transaction() as connection:
            secret = accounts.create_one_time_link(connection, OneTimeToken(accounts.PURPOSE_INSTRUCTOR))
        instructor = self.browser(Instructor).submit(
            f"/welcome/{secret}", name=login.title(), login=login, password=PASSWORD
        )
        return instructor.create_class(f"{login.title()}'s class")

    def student(self, instructor, name="Sam", number="1001", browser=None):
        form = {"name": name, "login": number, "password": PASSWORD, "keep": "true"}
        return (browser or self.browser()).submit(f"/join/{instructor.code}", **form)
