"""The tables of the playground's stored models."""

from sqlalchemy import Boolean, Column, Index, Integer, String, Table, Text

from .tables import make_created_column, make_foreign_key_column, make_id_column, metadata

models = Table(
    "models",
    metadata,
    make_id_column(),
    make_foreign_key_column("learners", primary_key=True),
    Column("size", Integer, nullable=False),
    Column("shared", Boolean, nullable=False),
    make_created_column(),
    Column("text", Text, nullable=False),
    # A keyed digest of an account or a network. Rows written before schema 0006 have none.
    Column("quota_group", String(32)),
    Index("ix_models_usage", "shared", "quota_group", "learner_id", "created", "size", "id"),
    Index("ix_models_owner_usage", "learner_id", "shared", "created", "size", "id"),
)

# One row: the HMAC key of `models.quota_group`.
quota_keys = Table("quota_keys", metadata, make_id_column(), Column("secret", String(64), nullable=False))
