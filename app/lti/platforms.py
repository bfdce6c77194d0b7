"""Platform registration, the tool's signing key, and the HTTP client for requests to a platform."""

import ipaddress
import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, override
from urllib.parse import urlsplit

import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from pylti1p3.registration import Registration

from ..common.errors import InputError
from ..db import lms
from ..db.database import Database
from ..db.lms import Platform, ToolKeyPair
from ..services import form_parsing

REQUEST_TIMEOUT_SECONDS = (5, 10)  # (connect, read)

# An origin goes into a Content-Security-Policy, so the host may contain no other characters.
_URL_PATTERN = re.compile(
    r"(https?://(?:[a-z0-9.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?)(?:[/?][!-~]*)?", re.I | re.A
)


class LmsHttpSession(requests.Session):
    """An HTTP session with short timeouts, which raises `TooManyRedirects` for any redirect."""

    def __init__(self) -> None:
        super().__init__()
        self.headers["User-Agent"] = "factortutor"

    @override
    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        response = super().send(
            request, **options | {"timeout": REQUEST_TIMEOUT_SECONDS, "allow_redirects": False}
        )
        if 300 <= response.status_code < 400:
            raise requests.TooManyRedirects(response=response)
        return response


def parse_secure_origin(url: str) -> str:
    """Return the origin of `url`. Plain HTTP exposes tokens and grades, so it needs a loopback host."""
    with suppress(ValueError):
        if match := _URL_PATTERN.fullmatch(url):
            parts = urlsplit(url)
            host = parts.hostname or ""
            if parts.scheme == "https" or host == "localhost" or ipaddress.ip_address(host).is_loopback:
                return match[1].lower()
    raise InputError(f"'{url[:80]}' is not an address that begins with https://.", code="insecure-url")


def register_platform(
    database: Database,
    name: str,
    *,
    issuer: str,
    client_id: str,
    deployments: Sequence[str],
    auth_url: str,
    token_url: str,
    keys_url: str,
    sites: Sequence[str] = (),
    zone: str = "UTC",
) -> Platform:
    """Add a platform, or update the one called `name`.

    `sites` are the URLs whose origins may embed launches in a frame. The default is `auth_url`.
    """
    for url in (auth_url, token_url, keys_url):
        parse_secure_origin(url)
    platform = Platform(
        id=secrets.token_hex(16),
        name=form_parsing.parse_line(name, "the LMS a name", 40),
        issuer=form_parsing.parse_line(issuer, "the issuer", 255),
        client_id=form_parsing.parse_line(client_id, "the client id", 255),
        auth_url=auth_url,
        token_url=token_url,
        keys_url=keys_url,
        zone=form_parsing.parse_time_zone(zone),
        deployments=[form_parsing.parse_line(text, "the deployment id", 255) for text in deployments],
        origins=sorted({parse_secure_origin(url) for url in sites or [auth_url]}),
    )
    get_or_create_tool_key(database)
    with database.begin_transaction() as connection:
        for other in lms.find_platforms(connection):
            is_same_client = (other.issuer, other.client_id) == (platform.issuer, platform.client_id)
            if is_same_client and other.name == platform.name:
                platform = platform._replace(id=other.id)
            elif is_same_client:
                raise InputError(
                    f"That issuer and client id are registered already, as '{other.name}'.",
                    code="platform-already-registered",
                )
            elif other.name == platform.name:
                # Another platform's ids for its users must never lead to this one's accounts.
                raise InputError(
                    f"'{other.name}' has another issuer or client id. Choose another name.",
                    code="platform-name-taken",
                )
        lms.save_platform(connection, platform)
    return platform


def get_or_create_tool_key(database: Database) -> ToolKeyPair:
    """Return the tool's RSA key pair, which is generated on first use."""
    with database.open_connection() as connection:
        if key_pair := lms.get_tool_key(connection):
            return key_pair
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pem = serialization.Encoding.PEM
    private_pem = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    public_pem = key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
    with database.begin_transaction() as connection:
        return lms.insert_tool_key_if_absent(
            connection, ToolKeyPair(private_pem.decode(), public_pem.decode())
        )


def build_jwks(database: Database) -> dict[str, Any]:
    """Return the tool's public key as a JSON Web Key Set."""
    return {"keys": [Registration.get_jwk(get_or_create_tool_key(database).public)]}


def build_registration(platform: Platform, key: ToolKeyPair) -> Registration:
    """Return the PyLTI1p3 registration that signs messages to `platform` with `key`."""
    registration = Registration().set_issuer(platform.issuer).set_client_id(platform.client_id)
    registration.set_auth_token_url(platform.token_url)
    return registration.set_tool_private_key(key.private).set_tool_public_key(key.public)
