"""Read a page's forms, so that a test can submit what a browser would."""

import re
from html import unescape


def get_hidden_fields(html, button_text):
    """Return the hidden fields of the first form that has a button with `button_text`."""
    for form in re.findall(r"<form.*?</form>", html, re.S):
        if f">{button_text}</button>" in form:
            fields = re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form)
            return {name: unescape(value) for name, value in fields}
    raise LookupError(f"no form has a button with button_text={button_text!r}")


def load_hidden_fields(user, path, button_text):
    """Load the page at `path`, and return `get_hidden_fields` of it."""
    return get_hidden_fields(user.client.get(path).text, button_text)
