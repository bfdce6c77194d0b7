"""References to YAML text: short text is inlined in the state, and longer text is stored by its digest."""

import zlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from ipaddress import IPv6Address, ip_address, ip_network

from ..common.errors import InputError
from ..db import stored_models
from ..db.database import Database
from ..db.stored_models import StorageQuotas, Uploader
from ..exercises.base import compute_json_digest

MAX_INLINE_BYTES = 700  # after compression; keeps a link short enough for email and chat
MAX_INLINE_CHARACTERS = 20 * MAX_INLINE_BYTES  # before compression
INLINE_PREFIX = "="
STORED_PREFIX = "#"
IPV6_PREFIX_LENGTH = 48  # the largest block that one subscriber is usually given


def get_quota_origin(account_id: str | None, address: str) -> str:
    """Return the key of a client's storage quota: its account, or else its network."""
    if account_id:
        return f"account {account_id}"
    try:
        parsed = ip_address(address)
    except ValueError:  # a Unix socket has no IP address
        return f"network {address}"
    if isinstance(parsed, IPv6Address):
        return f"network {parsed.ipv4_mapped or ip_network((parsed.packed, IPV6_PREFIX_LENGTH), False)}"
    return f"network {parsed}"


@dataclass(frozen=True)
class ModelStore:
    """One request's access to the stored texts."""

    database: Database
    learner_id: str
    quota_origin: str = ""  # from `get_quota_origin`; only writes use it
    quotas: StorageQuotas = field(default_factory=StorageQuotas)
    # Texts that this request has read or written, by reference, so that an eviction cannot interrupt it.
    _texts: dict[str, str] = field(default_factory=dict, init=False, repr=False, compare=False)

    def save_draft(self, text: str) -> str:
        """Return the reference to `text`, storing it as a draft if it is too long to inline."""
        if _fits_in_state(text):
            return INLINE_PREFIX + text if text else ""
        digest = compute_json_digest(text)
        uploader = Uploader(self.learner_id, self.quota_origin)
        with self.database.begin_transaction() as connection:
            stored_models.save_draft(connection, uploader, digest, text, datetime.now(UTC), self.quotas)
        self._texts[STORED_PREFIX + digest] = text
        return STORED_PREFIX + digest

    def save_shared_model(self, text: str) -> bool:
        """Make the reference to `text` permanent. Return False if a quota forbids it."""
        if _fits_in_state(text):
            return True
        digest = compute_json_digest(text)
        uploader = Uploader(self.learner_id, self.quota_origin)
        with self.database.begin_transaction() as connection:
            return stored_models.save_shared_model(
                connection, uploader, digest, text, datetime.now(UTC), self.quotas
            )

    def is_missing(self, reference: str) -> bool:
        """Return whether `reference` names a stored text that the database does not have."""
        if not reference.startswith(STORED_PREFIX):
            return False
        digest = reference.removeprefix(STORED_PREFIX)
        with self.database.open_connection() as connection:
            return not (digest.isalnum() and stored_models.has_text(connection, digest))

    def get_text(self, reference: str) -> str:
        """Return the text that `reference` contains or identifies.

        Raises:
            InputError: The text was evicted or erased.
        """
        if not reference.startswith(STORED_PREFIX):
            return reference[1:]
        if reference not in self._texts:
            digest = reference.removeprefix(STORED_PREFIX)
            with self.database.open_connection() as connection:
                text = stored_models.get_text(connection, digest) if digest.isalnum() else None
            if text is None:
                raise InputError(
                    "This model is no longer stored here. Its owner erased it, or it was an old draft that "
                    "was never shared.",
                    code="stored-model-missing",
                )
            self._texts[reference] = text
        return self._texts[reference]


def _fits_in_state(text: str) -> bool:
    return len(text) < MAX_INLINE_CHARACTERS and len(zlib.compress(text.encode())) <= MAX_INLINE_BYTES
