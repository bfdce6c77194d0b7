"""An HTTP client for the playground."""

import json
import re
from html import unescape

from factortutor.markup.markdown import strip_markup
from tests.pages import HTMX_HEADERS, FigureClient


class PlaygroundClient(FigureClient):
    def __init__(self, client):
        super().__init__(client, "")
        self.url = "/playground"

    def send(self, content, *action):
        content = content.encode() if isinstance(content, str) else content
        form = {"state": self.state, "step": self.step, "action": json.dumps(action)}
        return self._read(
            self.client.post(self.url, data=form, files={"content": content}, headers=HTMX_HEADERS)
        )

    @property
    def refused(self):
        return self.text if "Tutor-Refused" in self.reply.headers else ""

    def get_data_attribute(self, name):
        return unescape(re.search(rf'data-{name}="(.*?)"', self.html, re.S)[1])

    @property
    def statistics_text(self):
        return strip_markup(re.search(r'<p class="facts".*?<span class="zoom"', self.html, re.S)[0] + ">")

    @property
    def methods(self):
        menu = re.search(r"""data-action='\["method"\]'>(.*?)</select>""", self.html, re.S)[1]
        return re.findall(r'value="(.*?)"', menu)

    def download(self, name):
        response = self.client.get(
            f"/playground/download/{name}", params={"state": self.state, "step": self.step}
        )
        assert response.status_code == 200, strip_markup(response.text)
        return response.text

    def get_share_fragment(self):
        """Return what follows the # in the link that Share gave."""
        return unescape(re.search(r'href="([^"]*)" data-copy', self.html)[1]).partition("#")[2]
