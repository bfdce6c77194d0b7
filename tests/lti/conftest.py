import threading
from contextlib import ExitStack, contextmanager

import pytest
import uvicorn

from factortutor.lti import passback
from factortutor.web.app import create_app
from factortutor.web.settings import ServerSettings
from tests.lti.lms import INSTRUCTOR, Browser, parse_first_form, running_lms
from tests.servers import find_free_port, wait_until


class LtiEnvironment:
    """A mock LMS, and a running tool that is registered with it."""

    def __init__(self, stack, course_directory, database_url):
        self.stack = stack
        self.settings = ServerSettings(lessons=course_directory, database=database_url)
        self.lms = stack.enter_context(running_lms())
        self._server_stack = stack.enter_context(ExitStack())
        self.port = find_free_port()
        self.start()
        self.lms.register(self.url, "--database", database_url)

    @contextmanager
    def _run_server(self, port):
        app = create_app(self.settings)
        server = uvicorn.Server(uvicorn.Config(app, port=port, log_config=None, ws="none", loop="asyncio"))
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            wait_until(lambda: server.started)
            yield f"http://127.0.0.1:{port}", app.state.context.database
        finally:
            server.should_exit = True
            thread.join()

    def start(self):
        self.url, self.database = self._server_stack.enter_context(self._run_server(self.port))

    def stop(self):
        self._server_stack.close()

    def start_replica(self):
        return self.stack.enter_context(self._run_server(find_free_port()))[0]

    def open_browser(self, dest="iframe", url=None):
        return self.stack.enter_context(Browser(url or self.url, dest))

    def launch(self, *arguments, dest="iframe", **options):
        """Launch in a new browser, and return it with the response as its `page`."""
        browser = self.open_browser(dest)
        browser.page = browser.launch(self.lms.link(*arguments, **options))
        return browser

    def select_content(self, choice, course="c1"):
        """Complete deep linking with `choice`, and return the content item that the LMS received."""
        teacher = self.launch("grace", INSTRUCTOR, course=course, picking=True)
        action, fields = parse_first_form(teacher.page.text)
        action, fields = parse_first_form(teacher.post(action, data=fields | {"choice": choice}).text)
        teacher.post(action, data=fields).raise_for_status()
        return self.lms.items[-1] if choice else None

    def list_rows(self, table):
        with self.database.open_connection() as connection:
            return connection.execute(table.select()).all()


@pytest.fixture
def create_environment(course_directory, monkeypatch, create_database):
    """Return a factory. Depending on `new_database` stops servers before their databases are dropped."""
    monkeypatch.setattr(passback, "POLL_INTERVAL_SECONDS", 0.03)
    with ExitStack() as stack:
        yield lambda url: LtiEnvironment(stack, course_directory, url)


@pytest.fixture
def lti(create_environment, create_database):
    return create_environment(create_database("sqlite"))


@pytest.fixture
def lti_each_database(create_environment, database_url):
    """An environment on SQLite, and then on PostgreSQL."""
    return create_environment(database_url)
