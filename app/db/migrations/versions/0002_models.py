"""Create the table of the playground's stored models."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Apply schema revision 0002."""
    learner = sa.ForeignKey("learners.id", name="fk_models_learner_id", ondelete="CASCADE")
    op.create_table(
        "models",
        sa.Column("id", sa.String(32), nullable=False),
        sa.Column("learner_id", sa.String(32), learner, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("shared", sa.Boolean, nullable=False),
        sa.Column("created", sa.DateTime, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id", "learner_id", name="pk_models"),
    )
    op.create_index("ix_models_learner_id", "models", ["learner_id"])
    op.create_index("ix_models_shared", "models", ["shared", "created", "size"])
