"""Database inspection that is independent of the application's table definitions."""

from contextlib import closing

from sqlalchemy import MetaData

from factortutor.db.database import Database


def dump_tables(url):
    """Return every row of every table, in a form that compares equal across SQLite and PostgreSQL."""
    with closing(Database(url)) as database, database.open_connection() as connection:
        metadata = MetaData()
        metadata.reflect(connection)
        return {
            name: sorted(repr(sorted(row.items())) for row in connection.execute(table.select()).mappings())
            for name, table in metadata.tables.items()
        }
