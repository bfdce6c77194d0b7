"""A mock LMS on loopback. It implements LTI with lti1p3platform, which shares no code with the tool."""

import json
import re
import secrets
import threading
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from html import escape, unescape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import httpx2 as httpx
from click.testing import CliRunner
from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import LTIAdvantageMessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.score import UpdateScoreStatus
from lti1p3platform.service_connector import AssignmentsGradesService

from factortutor.cli.lms import lms as lms_command

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
ROLES = "http://purl.imsglobal.org/vocab/lis/v2/"
INSTRUCTOR, LEARNER = f"{ROLES}membership#Instructor", f"{ROLES}membership#Learner"


@cache
def get_key_pair(name):
    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem(private_key=True, password=None).decode(), key.export_to_pem().decode()


class Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self):
        return self._registration


class Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class Launch(LTIAdvantageMessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class Grades(AssignmentsGradesService):
    find_lineitems = find_lineitem = create_lineitem = update_lineitem = delete_lineitem = get_results = None

    def update_score(self, line_item_id, score):
        """Timestamps are compared in whole seconds, as Moodle does."""
        key, second = (
            (line_item_id, score["userId"]),
            int(datetime.fromisoformat(score["timestamp"]).timestamp()),
        )
        if key in self.gradebook and self.gradebook[key]["second"] >= second:
            return UpdateScoreStatus.OLD_TIMESTAMP
        self.gradebook[key] = score | {"second": second}
        return UpdateScoreStatus.SUCCESS


class Lms:
    """The mock's state. The hook `before_score` may delay a score, or return an HTTP error status."""

    def __init__(self, url):
        self.url = url
        self.tool = ""  # the tool's base URL
        self.key = "first"  # the name of the signing key
        self.pending_launches = {}
        self.gradebook = {}
        self.posted_scores = []
        self.statuses = []  # of the gradebook's responses to scores
        self.items = []  # content items from deep linking
        self.deep_link_responses = []
        self.before_score = lambda score: None
        self.error_body = ""  # of the response to a rejected score

    def register(self, tool, *storage_arguments):
        self.tool = tool
        command_line = (
            f"add campus --issuer {self.url} --client-id tutor --deployment 1 --auth-url {self.url}/auth"
        )
        command_line += f" --token-url {self.url}/token --keys-url {self.url}/keys --url {tool}"
        return CliRunner().invoke(
            lms_command, [*command_line.split(), *map(str, storage_arguments)], catch_exceptions=False
        )

    @property
    def configuration(self):
        private, public = get_key_pair(self.key)
        registration = Registration().set_iss(self.url).set_client_id("tutor").set_deployment_id("1")
        registration.set_oidc_login_url(f"{self.tool}/lti/login").set_tool_key_set_url(
            f"{self.tool}/lti/keys"
        )
        registration.set_launch_url(f"{self.tool}/lti/launch").set_deeplink_launch_url(
            f"{self.tool}/lti/launch"
        )
        return Configuration(
            registration=registration.set_platform_private_key(private).set_platform_public_key(public)
        )

    def link(self, user, *roles, course="c1", item=None, picking=False, name=None, claims=None):
        """Return the URL that initiates a user's launch."""
        hint = secrets.token_hex(4)
        self.pending_launches[hint] = (roles, course, item or {}, picking, name, claims or {})
        login = Login(None, self.configuration)
        login.set_lti_message_hint(hint)
        return login.initiate_login(user)

    def score(self, user, course="c1"):
        return self.gradebook.get((course, user), {}).get("scoreGiven")

    def _authorize(self, query):
        roles, course, item, picking, name, claims = self.pending_launches[query["lti_message_hint"]]
        assert query["redirect_uri"].endswith(f"{urlsplit(self.tool).path}/lti/launch")
        launch = Launch(SimpleNamespace(get_data=query), self.configuration)
        launch.set_user_data(
            query["login_hint"], list(roles), name or query["login_hint"].title(), "a@example.org"
        )
        launch.set_launch_context_claim(course, context_title=f"Coding theory {course}")
        if picking:
            launch.set_dl(f"{self.url}/picked", extra_data="opaque")
        else:
            launch.set_resource_link_claim(f"link-{course}")
            launch.set_custom_parameters_claim(item.get("custom", {}))
        if "lineItem" in item:
            launch.set_ags(f"{self.url}/columns", f"{self.url}/columns/{course}?type=1")
        launch.set_extra_claims(claims)
        data = launch.lti_launch()
        fields = "".join(
            f'<input type="hidden" name="{key}" value="{data[key]}">' for key in ("state", "id_token")
        )
        return f'<form method="post" action="{data["launch_url"]}">{fields}</form><script>document.forms[0].submit()</script>'  # noqa: E501

    def _receive_score(self, course, headers, score):
        self.posted_scores.append(score)
        if status := self.before_score(score):
            return status
        service = Grades(
            SimpleNamespace(method="POST", headers=headers, json=score), self.configuration, self.url
        )
        service.gradebook = self.gradebook
        self.statuses.append(
            status := service.handle_resp(service.handle_update_score, line_item_id=course).code
        )
        return status

    def handle_request(self, path, query, headers, body):
        match path.split("/")[1:]:
            case ["keys"]:
                return 200, json.dumps(self.configuration.get_jwks())
            case ["auth"]:
                return 200, self._authorize(query)
            case ["token"]:
                return 200, json.dumps(self.configuration.get_access_token(dict(parse_qsl(body))))
            case ["picked"]:
                self.items += self.configuration.validate_deeplinking_resp(form := dict(parse_qsl(body)))
                self.deep_link_responses.append(self.configuration.tool_validate_and_decode(form["JWT"]))
                return 200, "<p>Added to the course.</p>"
            case ["columns", course, "scores"] if query == {"type": "1"}:
                status = self._receive_score(course, headers, json.loads(body))
                return status, self.error_body if status >= 400 else ""
            case ["course"]:
                frame = f'<iframe src="{escape(query["link"])}" width="1000" height="680"></iframe>'
                return 200, f"<h3>LtiEnvironment</h3>{frame}"
        return 204 if path == "/favicon.ico" else 404, ""


@contextmanager
def running_lms():
    """Serve an `Lms` at `localhost`, which browsers treat as a different site from the tool's 127.0.0.1."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url_parts, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0)))
            status, text = lms.handle_request(
                url_parts.path, dict(parse_qsl(url_parts.query)), self.headers, body.decode()
            )
            self.send_response(status)
            self.send_header("content-type", "text/html" if text.startswith("<") else "application/json")
            if status == 307:
                self.send_header("location", "/elsewhere")
            self.end_headers()
            self.wfile.write(text.encode())

        do_POST = do_GET  # noqa: N815

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        lms = Lms(f"http://localhost:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield lms
        finally:
            server.shutdown()


def parse_first_form(html):
    """Return the first form's action and hidden fields."""
    fields = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', html))
    return unescape(re.search(r'<form[^>]* action="(.*?)"', html)[1]), fields


class Browser(httpx.Client):
    """A frame, which sends its session secret as a header, or with `dest="document"` a tab."""

    def __init__(self, tool, dest="iframe"):
        super().__init__(base_url=tool, trust_env=False, verify=False, follow_redirects=True)
        self.fetch_headers = {"sec-fetch-site": "cross-site", "sec-fetch-dest": dest} if dest else {}

    def get_launch_fields(self, link):
        """Return the signed form fields that the LMS would have this browser post to the tool."""
        return parse_first_form(self.get(link, headers=self.fetch_headers).text)[1]

    def post_launch(self, fields):
        self.headers.pop("tutor-sign-in", None)
        response = self.post("/lti/launch", data=fields, headers=self.fetch_headers)
        if secret := re.search(r'name="launch" content="(.*?)"', response.text):
            self.headers["tutor-sign-in"] = secret[1]
        return response

    def launch(self, link):
        return self.post_launch(self.get_launch_fields(link))

    @property
    def account(self):
        return self.get("/me/data").json()["account"]
