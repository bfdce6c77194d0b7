"""Add quota groups to the playground's stored models."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    """Apply schema revision 0006."""
    op.add_column("models", sa.Column("quota_group", sa.String(32)))
    op.drop_index("ix_models_shared", "models")
    # Both indexes cover their queries, so that no quota check reads a model's text.
    op.create_index(
        "ix_models_usage", "models", ["shared", "quota_group", "learner_id", "created", "size", "id"]
    )
    op.create_index("ix_models_owner_usage", "models", ["learner_id", "shared", "created", "size", "id"])
    op.create_table(
        "quota_keys",
        sa.Column("id", sa.String(32), nullable=False),
        sa.Column("secret", sa.String(64), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_quota_keys"),
    )
