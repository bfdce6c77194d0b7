"""Alembic's entry point. It runs the migrations on the connection that `upgrade_schema` passes."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], transactional_ddl=True, render_as_batch=True
)
with context.begin_transaction():
    context.run_migrations()
