"""HTTP clients that send the same requests as a browser's figures and exercises."""

import json
import re
from html import unescape

from factortutor.markup.markdown import strip_markup

HTMX_HEADERS = {"HX-Request": "true"}


class FigureClient:
    def __init__(self, client, name, lesson="sample"):
        self.client, self.url, self.state, self.step = client, f"/lessons/{lesson}/figures/{name}", "", 0

    def _post(self, **form):
        form = {"state": self.state, "step": self.step} | form
        return self._read(self.client.post(self.url, data=form, headers=HTMX_HEADERS))

    def _read(self, reply):
        self.reply = reply
        self.html, self.text = self.reply.text, strip_markup(self.reply.text)
        if state := re.search(r'data-state="(.*?)"', self.html):
            self.state = state[1]
        if step := re.search(r'data-step="(\d+)"', self.html):
            self.step = int(step[1])
        return self

    def go_to_step(self, step):
        return self._post(step=step)

    def send_action(self, *action):
        return self._post(action=json.dumps(action))

    @property
    def status(self):
        return strip_markup(re.search(r'role="status".*?>(.*?)</p>', self.html, re.S)[1])

    def beliefs(self, variable):
        """A row of the table: the belief's entries, and then the exact marginal's."""
        row = re.search(rf'aria-label="{variable}" title.*?</tr>', self.html, re.S)[0]
        return re.findall(r"\d\.\d{4}", strip_markup("<" + row))


class ExerciseClient:
    def __init__(self, client, name, page="/lessons/sample"):
        self.client = client
        self._read(re.search(rf'<form id="{re.escape(name)}".*?</form>', client.get(page).text, re.S)[0])

    def _read(self, html):
        self.html, self.text = html, strip_markup(html)
        self.url = unescape(re.search(r'action="(.*?)"', html)[1])
        self.hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', html))
        self.status = strip_markup(
            re.search(r'<div role="status".*?>(.*?)</div>\s*<div aria-live', html, re.S)[1]
        )

    def send(self, do, *answer):
        return self.client.post(
            self.url, data={**self.hidden, "do": do, "answer": list(map(str, answer))}, headers=HTMX_HEADERS
        )

    def press(self, do, *answer):
        self._read(self.send(do, *answer).text)
        return self

    def check(self, *answer):
        return self.press("check", *answer)

    def request_hint(self):
        return self.press(re.search(r'value="(hint \d+)"', self.html)[1])

    def get_option_key(self, text):
        return re.search(rf'value="(\w+)"[^>]*>\s*<span>{text}</span>', self.html)[1]

    @property
    def n(self):
        """The number drawn for the sample lesson's exercise on doubling."""
        return int(re.search(r"twice (\d+)", self.text)[1])


def get_exported_attempts(client):
    return [
        attempt for problem in client.get("/me/data").json()["problems"] for attempt in problem["attempts"]
    ]
