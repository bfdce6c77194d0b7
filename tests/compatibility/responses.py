"""Reading numbers, ids and state from HTML responses, without depending on their wording."""

import json
import re
import zlib
from base64 import urlsafe_b64decode
from html import unescape

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")


def parse_numbers(html):
    """Return the numbers in the text of `html`, whether or not they have thousands separators."""
    html = re.sub(r"<mo[^>]*>[−-]</mo>\s*<mn>", " -", html)
    text = unescape(re.sub(r"<[^>]*>", " ", html)).replace("−", "-")
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    return [float(number) for number in NUMBER.findall(text)]


def extract_results(html):
    """Return the numbers in a figure's table cells, formulas and plotted series."""
    elements = re.findall(r"<td\b.*?</td>|<math\b.*?</math>", html, re.S)
    numbers = parse_numbers(" ".join(elements))
    for plot in re.findall(r'data-plot="(.*?)"', html, re.S):
        for series in json.loads(unescape(plot))["series"]:
            numbers += [value for value in series["y"] if value is not None]
    return numbers


def extract_control_values(html):
    """Return the values of a figure's menus and sliders, with numbers as floats."""
    values = re.findall(r'<option value="([^"]*)"[^>]* selected', html)
    values += re.findall(r'<input type="range" data-action=[^>]* value="([^"]*)"', html)
    return [float(value) if NUMBER.fullmatch(value) else unescape(value) for value in values]


def extract_state_token(html):
    """Return the token that the browser would send with its next request."""
    return re.search(r'data-state="(.*?)"', html)[1]


def decode_state(token):
    """Return the fields of a state token: a version digit, then compressed JSON in base 64."""
    return json.loads(zlib.decompress(urlsafe_b64decode(token[1:] + "=="))) if token else {}


def extract_exercise_form(html, exercise_id):
    """Return the form of one exercise on a page."""
    return re.search(rf'<form id="{re.escape(exercise_id)}".*?</form>', html, re.S)[0]


def extract_instance_id(form):
    """Return the id of the problem instance that an exercise's form submits to."""
    return re.search(r'name="sitting" value="(\w+)"', form)[1]


def is_marked_correct(form):
    """Return whether an exercise's status begins `Correct`, which is part of the public interface."""
    return bool(re.search(r'role="status"[^>]*>\s*(<[^>]*>\s*)*Correct', form))
