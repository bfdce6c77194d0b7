"""Add colleagues to a class through its Settings page."""

from factortutor.db import accounts
from tests.services.users import PASSWORD, Instructor


def invite_colleague(class_fixture, instructor, login, role):
    """Return a new account that has accepted `instructor`'s invitation with `role`."""
    link = instructor.submit(f"{instructor.home}/instructors", role=role).link
    colleague = class_fixture.browser(Instructor).submit(
        link, name=login.title(), login=login, password=PASSWORD
    )
    colleague.home = instructor.home
    return colleague


def get_colleague_url(class_fixture, instructor, login):
    """Return the URL under which `instructor` changes or removes the account with `login`."""
    with class_fixture.site.database.open_connection() as connection:
        (account,) = accounts.find_accounts_by_login(connection, login)
    return f"{instructor.home}/instructors/{account.id}"
