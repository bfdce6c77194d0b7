"""Ranks clients by the server time that they have used recently, so that queues serve light users first."""

import time
from typing import NamedTuple

from cachetools import LRUCache
from starlette.requests import Request

QUEUE_TIMEOUT_SECONDS = 15
BUSY_MESSAGE = "The server is busy, so that was not done. Try again in a moment."

MAX_TRACKED_KEYS = 20_000
CLIENT_HALF_LIFE_SECONDS = 15
# Short, so that a path counts only while it takes a large fraction of the time, and not for being popular.
PATH_HALF_LIFE_SECONDS = 1
# Clients whose recent usage differs by less than this have the same rank.
USAGE_RESOLUTION_SECONDS = 0.1
HEAVY_USAGE_SECONDS = 0.6


class Client(NamedTuple):
    """Who a request is for, and what it asks for. Usage is charged to all three.

    The address counts because anyone can invent a cookie. The path counts because a hundred students who
    begin the same expensive request have not yet used anything themselves.
    """

    address: str
    session: str
    path: str = ""


def identify_client(request: Request) -> Client:
    """Return the client of a request. A request without a cookie has been given a new secret."""
    return Client(
        request.client.host if request.client else "", request.state.secret, request.scope["path"][:200]
    )


class DecayingTotals:
    """Totals of seconds by key, each of which halves every `half_life_seconds`."""

    def __init__(self, half_life_seconds: float) -> None:
        self._half_life_seconds = half_life_seconds
        self._entries = LRUCache[str, tuple[float, float]](MAX_TRACKED_KEYS)  # total, and its timestamp

    def __getitem__(self, key: str) -> float:
        total, recorded_at = self._entries.get(key, (0.0, 0.0))
        return float(total * 0.5 ** ((time.monotonic() - recorded_at) / self._half_life_seconds))

    def add_seconds(self, key: str, seconds: float) -> None:
        """Increase the total of `key`."""
        self._entries[key] = (self[key] + seconds, time.monotonic())


class UsageTracker:
    """Recent usage by address, session and path. Not thread-safe. Queues serve the newest of equal rank."""

    def __init__(self) -> None:
        self._addresses = DecayingTotals(CLIENT_HALF_LIFE_SECONDS)
        self._sessions = DecayingTotals(CLIENT_HALF_LIFE_SECONDS)
        self._paths = DecayingTotals(PATH_HALF_LIFE_SECONDS)

    def record_usage(self, client: Client, seconds: float) -> None:
        """Charge a request's address, session and path."""
        self._addresses.add_seconds(client.address, seconds)
        self._sessions.add_seconds(client.session, seconds)
        self._paths.add_seconds(client.path, seconds)

    def get_rank(self, client: Client) -> tuple[float, float]:
        """Return a sort key that is lowest for the request to serve first."""
        return (
            self._addresses[client.address] // USAGE_RESOLUTION_SECONDS,
            self._get_request_usage(client) // USAGE_RESOLUTION_SECONDS,
        )

    def is_heavy(self, client: Client) -> bool:
        """Return whether the session or the path has used much time recently."""
        return self._get_request_usage(client) > HEAVY_USAGE_SECONDS

    def _get_request_usage(self, client: Client) -> float:
        return self._sessions[client.session] + self._paths[client.path]
