"""Queries for learners, their owners and private links. Secrets are stored only as digests."""

import secrets
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, exists, select, update

from .database import insert_if_absent
from .tables import learners, owners, problems, sittings

_OWNER_QUERY = select(learners.c.owner_id).where(learners.c.id == bindparam("learner"))
_siblings = learners.alias()
SAME_OWNER_LEARNER_IDS = select(_siblings.c.id).where(_siblings.c.owner_id == _OWNER_QUERY.scalar_subquery())


def get_owner_id(connection: Connection, learner_id: str) -> str | None:
    """Return the id of the learner's owner, or None if nothing is stored for the learner."""
    return connection.execute(_OWNER_QUERY, {"learner": learner_id}).scalar()


def get_or_create_owner(connection: Connection, learner_id: str, now: datetime) -> str:
    """Return the id of the learner's owner. Both rows are created on the learner's first write."""
    if owner_id := get_owner_id(connection, learner_id):
        return owner_id
    owner_id = secrets.token_hex(16)
    insert_if_absent(connection, owners, id=owner_id, created=now)
    insert_if_absent(connection, learners, id=learner_id, owner_id=owner_id, created=now)
    return get_owner_id(connection, learner_id) or owner_id  # a concurrent request may have been first


def set_link_digest(connection: Connection, learner_id: str, link_digest: str, now: datetime) -> None:
    """Replace the private link of the learner's owner."""
    owner_id = get_or_create_owner(connection, learner_id, now)
    connection.execute(update(owners).where(owners.c.id == owner_id).values(link=link_digest))


def get_link_digest(connection: Connection, learner_id: str) -> str | None:
    """Return the digest of the private link of the learner's owner, if there is one."""
    query = select(owners.c.link).join_from(owners, learners).where(learners.c.id == learner_id)
    return connection.execute(query).scalar()


def find_owner_by_link(connection: Connection, link_digest: str) -> str | None:
    """Return the id of the owner whose private link has `link_digest`, or None."""
    return connection.execute(select(owners.c.id).where(owners.c.link == link_digest)).scalar()


def merge_into_owner(connection: Connection, learner_id: str, owner_id: str, now: datetime) -> None:
    """Move every learner of `learner_id`'s owner to `owner_id`, and delete the previous owner."""
    previous_owner_id = get_or_create_owner(connection, learner_id, now)
    if previous_owner_id != owner_id:
        connection.execute(
            update(learners).where(learners.c.owner_id == previous_owner_id).values(owner_id=owner_id)
        )
        connection.execute(delete(owners).where(owners.c.id == previous_owner_id))


def delete_owners_and_their_work(connection: Connection, owner_ids: Sequence[str]) -> None:
    """Delete owners with all their work, and the problems that no other instance refers to."""
    problem_ids = (
        select(sittings.c.problem_id).join(learners).where(learners.c.owner_id.in_(owner_ids)).distinct()
    )
    parameters = [{"problem": problem_id} for problem_id in connection.scalars(problem_ids)]
    connection.execute(delete(owners).where(owners.c.id.in_(owner_ids)))
    if parameters:
        is_unused = ~exists().where(sittings.c.problem_id == problems.c.id)
        connection.execute(
            delete(problems).where(problems.c.id == bindparam("problem"), is_unused), parameters
        )
