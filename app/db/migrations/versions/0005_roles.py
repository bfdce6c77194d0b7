"""Add class roles, idempotent one-time links and content selections, and LMS submissions."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    """Apply schema revision 0005."""
    op.add_column("teachers", sa.Column("role", sa.Text, nullable=False, server_default="instructor"))
    op.add_column("teachers", sa.Column("role_source", sa.Text, nullable=False, server_default="manual"))
    op.add_column(
        "accounts", sa.Column("creates_classes", sa.Boolean, nullable=False, server_default=sa.false())
    )
    for name in ("issuer_id", "request_key", "nonce"):
        op.add_column("tickets", sa.Column(name, sa.String(32)))
    op.add_column("lti_picks", sa.Column("choice", sa.String(32)))
    op.add_column("lti_grades", sa.Column("submitted", sa.Boolean, nullable=False, server_default=sa.false()))

    # Schema 0004 does not record which of a course's teachers may edit it. A sole teacher must manage it.
    op.execute(
        """
        UPDATE teachers SET role_source = CASE
            WHEN (SELECT count(*) FROM teachers AS staff WHERE staff.class_id = teachers.class_id) = 1
            THEN 'lms' ELSE 'unconfirmed' END
        WHERE account_id IN (SELECT account_id FROM lti_users)
            AND class_id IN (SELECT class_id FROM lti_courses)
        """
    )
    op.execute(
        """
        UPDATE accounts SET creates_classes = TRUE
        WHERE class_id IS NULL AND id NOT IN (SELECT account_id FROM lti_users)
        """
    )
    op.execute("UPDATE lti_grades SET submitted = TRUE WHERE delivered IS NOT NULL")
