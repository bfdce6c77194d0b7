"""Find the students who have used all their attempts at an assigned problem without solving it."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, case, func, select

from .attempts import LATEST_RESULT_CONDITION
from .tables import accounts, assigned, attempts, items, sittings, verdicts


class ExhaustedItem(NamedTuple):
    """An assignment item, and a student who has no attempts left at it."""

    item_id: str
    student_id: str


def find_exhausted_items(
    connection: Connection, revisions: Mapping[str, str], since: datetime | None
) -> list[ExhaustedItem]:
    """Return each unsolved item and enrolled student with no attempts left.

    Args:
        connection: An open connection.
        revisions: By item id, the exercise's current revision. Only attempts at it count toward the limit.
        since: If given, omit students whose last attempt at the item is earlier.
    """
    if not revisions:
        return []
    is_current = sittings.c.revision == case(dict(revisions), value=assigned.c.item_id)
    counts_toward_limit = is_current & ~attempts.c.revealed
    is_solved = (verdicts.c.score == 1) & ~attempts.c.revealed
    query = (
        select(assigned.c.item_id, assigned.c.account_id)
        .select_from(assigned.join(items).join(accounts).join(sittings).join(attempts))
        .join(verdicts, LATEST_RESULT_CONDITION)
        .where(assigned.c.item_id.in_(revisions), accounts.c.class_id.is_not(None))
        .where(accounts.c.removed.is_(None))
        .group_by(assigned.c.item_id, assigned.c.account_id, items.c.tries)
        .having(
            func.count(case((counts_toward_limit, 1))) >= items.c.tries, func.count(case((is_solved, 1))) == 0
        )
    )
    if since:
        query = query.having(func.max(attempts.c.created) >= since)
    return list(map(ExhaustedItem._make, connection.execute(query)))
