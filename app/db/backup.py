"""Backup and restore. A backup is an SQLite file, whichever database it comes from or goes to.

Tables are reflected from the database, so a backup of an older schema needs no older code.
"""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import sqlalchemy
from sqlalchemy import JSON, Connection, MetaData, Table, Text, cast, func, select

from ..common.errors import InputError
from .database import (
    Database,
    build_sqlite_url,
    check_foreign_keys,
    format_database_error,
    get_schema_revision,
    list_schema_revisions,
    require_known_schema,
    upgrade_schema,
)

COPY_BATCH_ROWS = 500  # rows in memory at once
# An unused server may have rows in these tables. They hold no user data, so a restore may replace them.
DISPOSABLE_TABLES = ("failures", "lti_keys", "quota_keys", "tickets")


def create_backup(database: Database, target: Path | BinaryIO) -> None:
    """Write a consistent snapshot to `target`. A path is created atomically, and never overwritten."""
    if isinstance(target, Path) and os.path.lexists(target):
        raise _build_exists_error(target)
    if isinstance(target, Path) and not target.parent.is_dir():
        raise InputError(
            f"There is no folder {target.parent}. Make it, or choose another name.", code="missing-directory"
        )
    if database.is_sqlite and not Path(str(database)).is_file():
        raise InputError(
            f"There is no database at {database}. Name it with --data or --database.", code="missing-database"
        )
    with (
        _convert_storage_errors(database, "No backup was made"),
        _create_temporary_file(target.parent if isinstance(target, Path) else None) as temporary_path,
    ):
        database.wait_until_available()
        with database.open_connection() if database.is_sqlite else database.begin_snapshot() as source:
            revision = get_schema_revision(source)
            if not revision:
                raise InputError(
                    f"The database {database} holds no records of Factor Tutor.", code="empty-database"
                )
            require_known_schema(revision)
            if database.is_sqlite:
                source.exec_driver_sql("VACUUM INTO ?", (str(temporary_path),))
            else:
                with (
                    closing(Database(build_sqlite_url(temporary_path))) as copy,
                    copy.begin_schema_change() as connection,
                ):
                    upgrade_schema(connection, revision)
                    _copy_tables(source, connection)
        # Without a write-ahead log, the backup is one file that opens on a read-only disk.
        with closing(sqlite3.connect(temporary_path)) as backup_connection:
            backup_connection.execute("PRAGMA journal_mode=DELETE")
        if isinstance(target, Path):
            _publish_file_atomically(temporary_path, target)
        else:
            with temporary_path.open("rb") as file:
                shutil.copyfileobj(file, target)
            target.flush()


def restore_backup(database: Database, backup: Path | BinaryIO) -> int:
    """Restore atomically into an empty database with no other connections, and return the row count."""
    with (
        _convert_storage_errors(database, "Nothing was restored"),
        _create_temporary_file(None) as temporary_path,
    ):
        _copy_and_verify(backup, temporary_path)
        with (
            closing(Database(build_sqlite_url(temporary_path))) as copy,
            copy.begin_schema_change() as source,
        ):
            revision = get_schema_revision(source)
            if not revision:
                raise InputError("That is not a backup of Factor Tutor.", code="not-a-backup")
            require_known_schema(revision, "This backup")
            if revision != list_schema_revisions()[0]:
                upgrade_schema(source)
            database.wait_until_available()
            with database.begin_schema_change(exclusive=True) as target:
                require_known_schema(get_schema_revision(target))
                if nonempty_tables := ", ".join(_iter_nonempty_tables(target)):
                    raise InputError(
                        f"The database {database} is not empty: it has {nonempty_tables}. "
                        "Restore into a new one.",
                        code="database-not-empty",
                    )
                upgrade_schema(target)
                return _copy_tables(source, target)


def _reflect_tables(connection: Connection) -> list[Table]:
    """Return the tables, each after those that it refers to."""
    metadata = MetaData()
    metadata.reflect(connection, only=lambda name, _: name != "alembic_version")
    return metadata.sorted_tables


def _iter_nonempty_tables(connection: Connection) -> Iterator[str]:
    for table in _reflect_tables(connection):
        if table.name not in DISPOSABLE_TABLES and connection.scalar(select(table.select().exists())):
            yield table.name


def _copy_tables(source: Connection, target: Connection) -> int:
    """Replace every row of `target`, which has the schema of `source`, and return the row count."""
    tables = _reflect_tables(target)
    for table in reversed(tables):
        target.execute(table.delete())  # disposable rows, and any that a migration added
    row_count = 0
    for table in tables:
        _copy_table(source, target, table)
        row_count += target.scalar(select(func.count()).select_from(table)) or 0
    check_foreign_keys(target)
    return row_count


def _copy_table(source: Connection, target: Connection, table: Table) -> None:
    """Copy the rows of one table. JSON is copied as text, so that it stays byte for byte the same."""
    json_names = {column.name for column in table.c if isinstance(column.type, JSON)}
    text_columns = [
        sqlalchemy.column(column.name, Text if column.name in json_names else column.type)
        for column in table.c
    ]
    text_table = sqlalchemy.table(table.name, *text_columns)
    query = select(*(cast(column, Text) if column.name in json_names else column for column in text_table.c))
    with source.execute(query.execution_options(yield_per=COPY_BATCH_ROWS)) as rows:
        if target.dialect.name == "sqlite":
            names = text_table.c.keys()
            for batch in rows.partitions():
                target.execute(text_table.insert(), [dict(zip(names, row, strict=True)) for row in batch])
        else:
            _load_postgresql_table(target, table, iter(rows))


def _load_postgresql_table(target: Connection, table: Table, rows: Iterator[Any]) -> None:
    """Insert `rows` with one COPY statement, so that they may refer to each other in any order."""
    quote = target.dialect.identifier_preparer.quote
    name = quote(table.name)
    columns = ", ".join(map(quote, table.c.keys()))
    cursor: Any = target.connection.cursor()
    with cursor, cursor.copy(f"COPY {name} ({columns}) FROM STDIN") as stream:
        for row in rows:
            # PostgreSQL's text cannot hold NUL, and one that a student pasted must not prevent a move.
            stream.write_row(
                [value.replace("\0", "\ufffd") if isinstance(value, str) else value for value in row]
            )
    if (id_column := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(name, id_column.name)
        target.execute(select(func.setval(sequence, func.max(id_column))))
    target.exec_driver_sql(f"ANALYZE {name}")  # the next table's references are checked against this one


def _copy_and_verify(backup: Path | BinaryIO, temporary_path: Path) -> None:
    """Make a private copy of `backup`, which may then be migrated, and check its integrity."""
    try:
        if isinstance(backup, Path):
            # Through SQLite, because a live database has its latest rows in the write-ahead log.
            with (
                closing(sqlite3.connect(f"{backup.resolve().as_uri()}?mode=ro", uri=True)) as original,
                closing(sqlite3.connect(temporary_path)) as copy,
            ):
                original.backup(copy)
        else:
            with temporary_path.open("wb") as file:
                shutil.copyfileobj(backup, file)
        with closing(sqlite3.connect(temporary_path)) as copy:
            (check_result,) = copy.execute("PRAGMA quick_check(1)").fetchone()
            (page_bytes,) = copy.execute("PRAGMA page_size").fetchone()
    except sqlite3.DatabaseError as error:
        raise InputError(
            f"The backup cannot be read: {error}. Nothing was restored.", code="unreadable-backup"
        ) from None
    # The check misses a truncated last page, whose missing bytes SQLite reads as zeros.
    file_bytes = (backup if isinstance(backup, Path) else temporary_path).stat().st_size
    if check_result != "ok" or file_bytes % page_bytes:
        raise InputError("The backup is damaged. Nothing was restored.", code="damaged-backup")


@contextmanager
def _create_temporary_file(parent_directory: Path | None) -> Iterator[Path]:
    """Yield an empty file with mode 0600. Its temporary directory also holds SQLite's journal files."""
    with tempfile.TemporaryDirectory(prefix=".factortutor-", dir=parent_directory) as directory:
        temporary_path = Path(directory, "draft")
        temporary_path.touch(0o600)
        yield temporary_path


def _publish_file_atomically(temporary_path: Path, target: Path) -> None:
    """Create `target` from `temporary_path`, atomically and durably."""
    with temporary_path.open("r+b") as file:
        os.fsync(file.fileno())
    try:
        target.hardlink_to(temporary_path)  # unlike a rename, this never replaces a file
    except OSError:
        if os.path.lexists(target):
            raise _build_exists_error(target) from None
        temporary_path.rename(target)  # some file systems have no hard links
    if os.name == "posix":
        descriptor = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _build_exists_error(target: Path) -> InputError:
    return InputError(f"{target} already exists. Choose another name, or remove it.", code="file-exists")


@contextmanager
def _convert_storage_errors(database: Database, outcome: str) -> Iterator[None]:
    """Convert file and database errors to an `InputError` whose message begins with `outcome`."""
    # SQLite lets any value into any column, and reading a wrong one raises ValueError.
    error_types: tuple[type[Exception], ...] = (*database.error_types, ValueError)
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{outcome}: {error.strerror}.", code="file-error") from None
    except error_types as error:
        raise InputError(f"{outcome}: {format_database_error(error)}", code="database-error") from None
