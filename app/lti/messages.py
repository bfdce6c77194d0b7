"""The OpenID Connect login, and validation of the signed launch message that completes it."""

import hmac
from datetime import timedelta
from threading import Lock
from typing import Annotated, Any, Final, Literal
from urllib.parse import urlencode

import jwt
import requests
from cachetools import TTLCache, cached
from pydantic import BaseModel, Field, ValidationError
from pylti1p3.exception import LtiException
from pylti1p3.message_validators.deep_link import DeepLinkMessageValidator
from pylti1p3.message_validators.resource_message import ResourceMessageValidator

from ..common.characters import has_control_character
from ..common.errors import InputError
from ..db import lms
from ..db.database import Database
from ..db.lms import Platform
from ..db.memberships import Role
from ..exercises.base import compute_json_digest
from ..services.practice import get_current_time
from ..services.privacy import generate_secret
from .platforms import LmsHttpSession

LOGIN_LIFETIME = timedelta(minutes=10)
MAX_CLOCK_SKEW_SECONDS = 60
RELAUNCH_MESSAGE = "Open the link in your LMS again."
SCORE_SCOPE: Final = "https://purl.imsglobal.org/spec/lti-ags/scope/score"

_CLAIM_PREFIX = "https://purl.imsglobal.org/spec/lti/claim/"
_MEMBERSHIP_VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/membership"
_ASSISTANT_ROLE_PREFIXES = (
    f"{_MEMBERSHIP_VOCABULARY}/Instructor#TeachingAssistant",
    f"{_MEMBERSHIP_VOCABULARY}/Instructor#Grader",
)
_SYSTEM_ADMINISTRATOR = "http://purl.imsglobal.org/vocab/lis/v2/system/person#Administrator"

LtiIdentifier = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00]*$")]


class LoginInitiationRequest(BaseModel):
    """The parameters with which a platform starts a third-party initiated login."""

    iss: LtiIdentifier
    login_hint: str
    lti_message_hint: str | None = None
    client_id: str = ""
    lti_deployment_id: str = ""


class ContextClaim(BaseModel, coerce_numbers_to_str=True):
    """The LMS course of a launch."""

    id: LtiIdentifier
    title: str | None = None
    label: str | None = None


class GradeServiceClaim(BaseModel):
    """The endpoint claim of Assignment and Grade Services."""

    scope: list[str] = []
    lineitem: str | None = None


class LaunchMessage(BaseModel):
    """The claims of a launch that the tool uses, which exclude email addresses and pictures."""

    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(
        alias=f"{_CLAIM_PREFIX}message_type"
    )
    deployment_id: LtiIdentifier = Field(alias=f"{_CLAIM_PREFIX}deployment_id")
    roles: list[str] = Field(alias=f"{_CLAIM_PREFIX}roles")
    sub: LtiIdentifier
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    context: ContextClaim | None = Field(None, alias=f"{_CLAIM_PREFIX}context")
    # PHP writes an empty object as [].
    lis: dict[str, Any] | list[Any] | None = Field(None, alias=f"{_CLAIM_PREFIX}lis")
    custom: dict[str, Any] | list[Any] | None = Field(None, alias=f"{_CLAIM_PREFIX}custom")
    tool_platform: dict[str, Any] | list[Any] | None = Field(None, alias=f"{_CLAIM_PREFIX}tool_platform")
    grade_service: GradeServiceClaim | None = Field(
        None, alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
    )
    picking: dict[str, Any] = Field(
        {}, alias="https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
    )

    def _has_role(self, role: str) -> bool:
        """Match a context role by its URI or by its deprecated simple name."""
        return role in self.roles or f"{_MEMBERSHIP_VOCABULARY}#{role}" in self.roles

    @property
    def is_assistant(self) -> bool:
        """Whether the user is a teaching assistant. Canvas sends one as an Instructor with a sub-role."""
        has_sub_role = any(role.startswith(_ASSISTANT_ROLE_PREFIXES) for role in self.roles)
        return has_sub_role or self._has_role("TeachingAssistant")

    @property
    def is_staff(self) -> bool:
        """Whether the user is on the course's staff. An assistant who is also enrolled is a student."""
        return not self.is_learner if self.is_assistant else self._has_role("Instructor")

    @property
    def verified_role(self) -> Role | None:
        """The role of a staff member, or None if the message does not determine it.

        Moodle sends plain Instructor for editing and non-editing teachers alike (`mod/lti:manage`), but
        starts deep linking only for users with `moodle/course:manageactivities`. Canvas sends Instructor
        without a sub-role only for a teacher enrollment.
        """
        if self.is_assistant:
            return Role.GRADER
        if (
            self.kind == "LtiDeepLinkingRequest"
            or _get_claim_text(self.tool_platform, "product_family_code") == "canvas"
            or _SYSTEM_ADMINISTRATOR in self.roles
        ):
            return Role.INSTRUCTOR
        return None

    @property
    def is_learner(self) -> bool:
        """Whether the user is enrolled as a student."""
        return self._has_role("Learner")

    @property
    def full_name(self) -> str:
        """The user's name, or "" if the platform withholds it."""
        return self.name or " ".join(filter(None, (self.given_name, self.family_name)))

    @property
    def student_number(self) -> str:
        """The user's id in the student information system, or "" if the platform withholds it."""
        return _get_claim_text(self.lis, "person_sourcedid")

    @property
    def line_item_url(self) -> str | None:
        """The URL of the line item that accepts this link's scores, if any."""
        service = self.grade_service
        return service.lineitem if service and SCORE_SCOPE in service.scope else None

    def get_custom_parameter(self, name: str) -> str:
        """Return a custom parameter of the link, or "" if it has no usable value."""
        return _get_claim_text(self.custom, name)


def _get_claim_text(claim: object, name: str) -> str:
    """Return a string member of `claim`, or "". A platform sends "$Variable" if it has no value for it."""
    value = claim.get(name) if isinstance(claim, dict) else None
    if not isinstance(value, str) or value.startswith("$") or has_control_character(value):
        return ""
    return value


def _find_platform(database: Database, login: LoginInitiationRequest) -> Platform:
    with database.open_connection() as connection:
        candidates = [
            platform
            for platform in lms.find_platforms(connection)
            if platform.issuer == login.iss and login.client_id in ("", platform.client_id)
        ]
    if len(candidates) > 1:
        candidates = [platform for platform in candidates if login.lti_deployment_id in platform.deployments]
    if len(candidates) != 1:
        raise InputError(
            "This LMS is not registered here. The host of this site can add it with “factortutor lms add”.",
            code="unknown-platform",
        )
    return candidates[0]


def initiate_login(database: Database, login: LoginInitiationRequest, state: str, launch_url: str) -> str:
    """Store a pending login, and return the platform's authentication URL to redirect the browser to."""
    platform = _find_platform(database, login)
    nonce = generate_secret()
    with database.begin_transaction() as connection:
        now = get_current_time()
        lms.create_pending_login(
            connection,
            compute_json_digest(state),
            platform.id,
            compute_json_digest(nonce),
            now,
            now + LOGIN_LIFETIME,
        )
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": launch_url,
        "state": state,
        "nonce": nonce,
    } | login.model_dump(include={"login_hint", "lti_message_hint"}, exclude_none=True)
    separator = "&" if "?" in platform.auth_url else "?"
    return f"{platform.auth_url}{separator}{urlencode(query)}"


def validate_launch(database: Database, state: str, id_token: str) -> tuple[Platform, LaunchMessage]:
    """Consume the pending login `state`, and verify `id_token` against the platform that it was sent to."""
    with database.begin_transaction() as connection:
        login = lms.consume_pending_login(connection, compute_json_digest(state), get_current_time())
    if not login:
        raise InputError(
            f"This launch has been used, or has expired. {RELAUNCH_MESSAGE}", code="expired-launch"
        )
    platform = login.platform
    claims = _decode_id_token(platform, id_token)
    if not hmac.compare_digest(compute_json_digest(str(claims["nonce"])), login.nonce_digest):
        raise _build_launch_error("it answers another login", "nonce-mismatch")
    # The authorized party may be omitted only if this tool is the sole audience.
    has_several_audiences = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
    authorized_party = claims.get("azp", None if has_several_audiences else platform.client_id)
    if authorized_party != platform.client_id:
        raise _build_launch_error("it is meant for another tool", "audience-mismatch")
    message = _parse_launch_claims(claims)
    if message.deployment_id not in platform.deployments:
        raise _build_launch_error(
            f"its deployment, {message.deployment_id}, is not registered here", "unknown-deployment"
        )
    return platform, message


def _parse_launch_claims(claims: dict[str, Any]) -> LaunchMessage:
    try:
        message = LaunchMessage.model_validate(claims)
        is_deep_linking = message.kind == "LtiDeepLinkingRequest"
        validator = DeepLinkMessageValidator() if is_deep_linking else ResourceMessageValidator()
        validator.validate(claims)
    except ValidationError as error:
        claim = str(error.errors()[0]["loc"][0]).rpartition("/")[2]
        raise _build_launch_error(f"its {claim} is missing or cannot be used", "invalid-claim") from None
    except (LtiException, AttributeError) as error:  # the library does not check the types of claims
        raise _build_launch_error(
            f"it is not a whole LTI 1.3 message ({error})", "invalid-launch-message"
        ) from None
    return message


def _build_launch_error(reason: str, code: str) -> InputError:
    return InputError(
        f"The launch from your LMS was refused, because {reason}. {RELAUNCH_MESSAGE}", code=code
    )


def _decode_id_token(platform: Platform, id_token: str) -> dict[str, Any]:
    try:
        key_id = str(jwt.get_unverified_header(id_token).get("kid"))
        return jwt.decode(
            id_token,
            _fetch_signing_key(platform.keys_url, key_id),
            algorithms=["RS256"],
            audience=platform.client_id,
            issuer=platform.issuer,
            leeway=MAX_CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "iat", "nonce"]},
        )
    except jwt.ExpiredSignatureError, jwt.ImmatureSignatureError:
        raise _build_launch_error(
            "it has expired, or one of the two servers' clocks is wrong", "expired-id-token"
        ) from None
    except jwt.InvalidAudienceError:
        raise _build_launch_error("it is meant for another tool", "audience-mismatch") from None
    except jwt.InvalidIssuerError:
        raise _build_launch_error("it names another issuer", "issuer-mismatch") from None
    except jwt.MissingRequiredClaimError as error:
        raise _build_launch_error(f"its {error.claim} is missing", "missing-claim") from None
    except jwt.PyJWTError:
        raise _build_launch_error("its signature is not the LMS's", "invalid-signature") from None


@cached(TTLCache(maxsize=64, ttl=600), lock=Lock())
def _fetch_signing_key(url: str, key_id: str) -> jwt.PyJWK:
    """Fetch a platform's public key. It is cached by `key_id`, so a rotated key is fetched on first use."""
    try:
        with LmsHttpSession() as session:
            response = session.get(url)
            response.raise_for_status()
        matching_keys = [key for key in response.json()["keys"] if key.get("kid") == key_id]
    except requests.RequestException, LookupError, TypeError, AttributeError:
        raise InputError(
            f"This site could not fetch the keys of your LMS. {RELAUNCH_MESSAGE}",
            code="platform-keys-unavailable",
        ) from None
    if not matching_keys:
        raise jwt.InvalidKeyError
    return jwt.PyJWK(matching_keys[0], "RS256")
