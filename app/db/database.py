"""Database connections, durable transactions and schema migrations, for SQLite and PostgreSQL.

Every open connection holds a shared in-use lock, which is released when its process ends:
SQLite's own lock on the file, or an advisory lock in PostgreSQL.
"""

import logging
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, exc, func, make_url, select
from sqlalchemy.dialects import postgresql, sqlite
lazy from psycopg import conninfo, pq

from ..common.errors import InputError
from .wal import WAL_PRAGMAS, WriteAheadLog

STARTUP_TIMEOUT_SECONDS = 60  # how long to wait for a database that is still starting
LOCK_TIMEOUT_SECONDS = 15  # how long a request waits for a connection, or for the write lock
HEARTBEAT_INTERVAL_SECONDS = 1
MIN_FREE_DISK_BYTES = 1 << 20

# Keys of PostgreSQL advisory locks. The values are arbitrary, but every replica must use the same.
_MIGRATION_LOCK = 0x46_54
_IN_USE_LOCK = 0x46_55

# The URL may override these. They turn an unreachable host into an error within 20 s.
_LIBPQ_DEFAULTS = {
    "application_name": "factortutor",
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "keepalives_idle": "10",
    "keepalives_interval": "3",
    "keepalives_count": "3",
    "tcp_user_timeout": "20000",
}

log = logging.getLogger("factortutor")


class Database:
    """A connection pool for the SQLite or PostgreSQL database at `url`."""

    def __init__(self, url: str) -> None:
        self.engine = _create_database_engine(_parse_database_url(url))
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._read_engine = self.engine
        if not self.is_sqlite:
            self._read_engine = self.engine.execution_options(isolation_level="AUTOCOMMIT")
        self._wal = WriteAheadLog(self.engine)  # used only with SQLite
        self._write_lock = threading.Lock()
        self._closed = threading.Event()
        self._heartbeat_thread = threading.Thread(target=self._run_heartbeat, daemon=True)

    def __str__(self) -> str:
        """Return the path or the URL, without the password and the query, which may also hold one."""
        url = self.engine.url
        if self.is_sqlite:
            return str(url.database)
        return URL.create(
            "postgresql", url.username, None, url.host, url.port, url.database
        ).render_as_string()

    def open_connection(self) -> Connection:
        """Return a connection for reads, outside any transaction, which saves PostgreSQL two round trips."""
        return self._read_engine.connect()

    @contextmanager
    def begin_transaction(self) -> Iterator[Connection]:
        """Run a write transaction, which is durable when the block ends."""
        if not self.is_sqlite:
            with self.engine.begin() as connection:
                yield connection
            return
        # SQLite's own waiters sleep and poll, so under load one of them could starve for seconds.
        if not self._write_lock.acquire(timeout=LOCK_TIMEOUT_SECONDS):
            raise exc.TimeoutError("Too many requests are waiting to write.")
        try:
            self._wal.checkpoint_if_full()
            with self.engine.begin() as connection:
                # Take the write lock first, so that processes queue and never deadlock.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
        finally:
            self._write_lock.release()

    @contextmanager
    def begin_snapshot(self) -> Iterator[Connection]:
        """Read a consistent snapshot of a PostgreSQL database. Writers continue, and migrations wait."""
        with self.engine.connect().execution_options(isolation_level="REPEATABLE READ") as connection:
            connection.detach()  # so that the lock ends with the block
            connection.execute(select(func.pg_advisory_lock_shared(_MIGRATION_LOCK)))
            connection.commit()
            yield connection

    @contextmanager
    def begin_schema_change(self, exclusive: bool = False) -> Iterator[Connection]:
        """Run a transaction that may alter tables, in one process at a time.

        Raises:
            InputError: `exclusive` is set, and another connection is open.
        """
        if self.is_sqlite:
            with suppress(OSError):  # SQLite would let everyone read a new file, which will hold keys
                Path(str(self)).touch(0o600, exist_ok=False)
        with self.engine.connect() as connection:
            if self.is_sqlite:
                connection.detach()  # its PRAGMAs must not reach the pool
                # SQLite alters a table by dropping it, which would cascade to every row that refers to it.
                connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
            if exclusive and not _try_exclusive_lock(connection):
                raise InputError(
                    f"The database {self} is in use. Stop every server that uses it first.",
                    code="database-in-use",
                )
            if not self.is_sqlite:
                connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            elif not exclusive:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={STARTUP_TIMEOUT_SECONDS * 1000}")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def wait_until_available(self) -> None:
        """Wait up to `STARTUP_TIMEOUT_SECONDS` for PostgreSQL to respond, even if it rejects the password."""
        if self.is_sqlite:
            return
        _, arguments = self.engine.dialect.create_connect_args(self.engine.url)
        libpq_parameters = {name: value for name, value in arguments.items() if name != "context"}
        connection_string = conninfo.make_conninfo(**libpq_parameters).encode()
        deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
        has_warned = False
        while (
            pq.PGconn.ping(connection_string) in (pq.Ping.REJECT, pq.Ping.NO_RESPONSE)
            and time.monotonic() < deadline
        ):
            if not has_warned:
                log.warning("Waiting up to %d s for the database %s", STARTUP_TIMEOUT_SECONDS, self)
                has_warned = True
            time.sleep(0.25)

    def apply_migrations(self) -> None:
        """Apply the pending migrations atomically, and hold the in-use lock until `close`."""
        latest_revision = list_schema_revisions()[0]
        try:
            self.wait_until_available()
            with self.begin_schema_change() as connection:
                initial_revision = get_schema_revision(connection)
                if initial_revision != latest_revision:
                    upgrade_schema(connection)
            if initial_revision and initial_revision != latest_revision:
                log.info("Migrated the database from schema %s to %s", initial_revision, latest_revision)
            self.open_connection().close()  # the pool keeps this connection, and so the in-use lock
        except self.error_types as error:
            self.close()
            raise InputError(
                f"The database {self} cannot be opened: {format_database_error(error)}",
                code="database-unavailable",
            ) from None
        except InputError:
            self.close()
            raise
        if not self.is_sqlite:
            self._heartbeat_thread.start()

    @property
    def error_types(self) -> tuple[type[Exception], ...]:
        """The base exceptions of SQLAlchemy and of the drivers, which are also used directly."""
        return exc.SQLAlchemyError, sqlite3.Error, self.engine.dialect.loaded_dbapi.Error

    def _run_heartbeat(self) -> None:
        """Reconnect after a PostgreSQL restart, which drops the in-use lock. A failure renews the pool."""
        while not self._closed.wait(HEARTBEAT_INTERVAL_SECONDS):
            with suppress(exc.SQLAlchemyError), self.open_connection() as connection:
                connection.execute(select(1))

    def get_health_error(self) -> str:
        """Return why a write would fail now, or "" if the database is healthy."""
        try:
            with self.open_connection() as connection:
                if get_schema_revision(connection) != list_schema_revisions()[0]:
                    return "The database is not of this version."
                if self.is_sqlite:
                    free_bytes = shutil.disk_usage(Path(str(self)).absolute().parent).free
                    return "The disk is full." if free_bytes < MIN_FREE_DISK_BYTES else ""
                read_only = connection.scalar(select(func.current_setting("transaction_read_only")))
                return "The database is read-only." if read_only == "on" else ""
        except exc.SQLAlchemyError, OSError:
            return "The database is out of reach."

    def truncate_wal(self) -> None:
        """Truncate SQLite's write-ahead log, which still holds the rows that were just deleted."""
        if self.is_sqlite:
            self._wal.truncate(LOCK_TIMEOUT_SECONDS)

    def close(self) -> None:
        """Stop the heartbeat, and close the pooled connections."""
        self._closed.set()
        if self._heartbeat_thread.is_alive():
            self._heartbeat_thread.join(5)  # the pool closes only the connections that are in it
        self.engine.dispose()


def insert_if_absent(connection: Connection, table: Table, **row: object) -> Any:
    """Insert `row` unless it violates a unique constraint. Return its first column, or None if it does."""
    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    return connection.execute(insert(table).on_conflict_do_nothing().returning(table.c[0]), row).scalar()


def build_sqlite_url(path: Path) -> str:
    """Return the URL of the SQLite database at `path`."""
    return URL.create("sqlite", database=str(path)).render_as_string()


def format_database_error(error: Exception) -> str:
    """Return the first line of the driver's message. The later lines quote statements and rows."""
    driver_error = getattr(error, "orig", None) or error
    first_line = str(driver_error).partition("\n")[0]
    return " ".join(first_line.split())


def _build_alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


@cache
def list_schema_revisions() -> list[str]:
    """Return the schema revisions that this version knows, newest first."""
    return [
        script.revision for script in ScriptDirectory.from_config(_build_alembic_config()).walk_revisions()
    ]


def get_schema_revision(connection: Connection) -> str | None:
    """Return the database's schema revision, or None if it has no schema."""
    return MigrationContext.configure(connection).get_current_revision()


def require_known_schema(revision: str | None, subject: str = "This database") -> None:
    """Raise `InputError` if `revision` is from a newer version. `subject` begins the message."""
    if revision and revision not in list_schema_revisions():
        raise InputError(
            f"{subject} was made by a newer Factor Tutor. It is untouched: upgrade to use it.",
            code="unknown-schema",
        )


def upgrade_schema(connection: Connection, revision: str = "head") -> None:
    """Run the migrations up to `revision`. `connection` must come from `Database.begin_schema_change`."""
    require_known_schema(get_schema_revision(connection))
    config = _build_alembic_config()
    config.attributes["connection"] = connection
    command.upgrade(config, revision)
    check_foreign_keys(connection)


def check_foreign_keys(connection: Connection) -> None:
    """Raise `InputError` for a dangling foreign key, which SQLite allows during a schema change."""
    if connection.dialect.name != "sqlite":
        return
    if row := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise InputError(
            f"A row of '{row.table}' refers to a missing row of '{row.parent}'. Nothing was changed.",
            code="foreign-key-violation",
        )


def _parse_database_url(text: str) -> URL:
    """Validate a database URL. The error omits `text`, since any part of a mistyped URL may be a password."""
    with suppress(exc.ArgumentError, ValueError):
        url = make_url(text)
        if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
            return url
        is_postgresql = url.drivername in ("postgres", "postgresql", "postgresql+psycopg")
        if is_postgresql and "@" not in f"{url.host}{url.database}{''.join(url.query)}":
            return url.set(drivername="postgresql+psycopg", query=_LIBPQ_DEFAULTS | dict(url.query))
    raise InputError(
        "The database URL cannot be used. Write postgresql://USER:PASSWORD@HOST:PORT/NAME, "
        "with %40 for an @ in the password, or sqlite:///FILE.",
        code="invalid-database-url",
    )


def _create_database_engine(url: URL) -> Engine:
    """Create an engine that configures each new connection."""
    is_sqlite = url.drivername == "sqlite"
    try:
        engine = create_engine(
            url,
            hide_parameters=True,
            # A server has 40 threads. Four servers stay within PostgreSQL's default of 100 connections.
            pool_size=20,
            max_overflow=-1 if is_sqlite else 0,
            pool_timeout=LOCK_TIMEOUT_SECONDS,
        )
    except (exc.ArgumentError, ImportError, ValueError) as error:
        raise InputError(
            f"The database URL cannot be used: {format_database_error(error)}", code="invalid-database-url"
        ) from None
    event.listen(engine, "connect", _configure_sqlite if is_sqlite else _configure_postgresql)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, pool_record: object) -> None:
    connection.isolation_level = None  # disables the driver's implicit BEGIN
    connection.execute(f"PRAGMA busy_timeout={LOCK_TIMEOUT_SECONDS * 1000}")
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            # When two processes switch a new file at once, SQLite fails one without waiting.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    for pragma in ("synchronous=FULL", "fullfsync=ON", "foreign_keys=ON", "secure_delete=ON", *WAL_PRAGMAS):
        connection.execute(f"PRAGMA {pragma}")
    connection.execute("PRAGMA mmap_size=2000000000")  # reports then read the page cache without copying


def _configure_postgresql(connection: Any, pool_record: object) -> None:
    connection.execute(f"SELECT pg_advisory_lock_shared({_IN_USE_LOCK})")  # waits for a restore to end
    connection.execute("SET jit = off")  # compiling a report's query takes longer than running it
    # Every other setting reaches the disk before a commit returns, and may ask for more.
    connection.execute(
        "SELECT set_config('synchronous_commit', 'on', false) "
        "WHERE current_setting('synchronous_commit') = 'off'"
    )
    connection.commit()


def _try_exclusive_lock(connection: Connection) -> bool:
    """Begin a transaction that blocks all other connections, or return False if one is open."""
    if connection.dialect.name != "sqlite":
        return bool(connection.scalar(select(func.pg_try_advisory_xact_lock(_IN_USE_LOCK))))
    connection.exec_driver_sql("PRAGMA busy_timeout=0")
    connection.exec_driver_sql("PRAGMA locking_mode=EXCLUSIVE")
    try:
        connection.exec_driver_sql("BEGIN EXCLUSIVE")
    except exc.OperationalError as error:
        if getattr(error.orig, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
