"""Checkpoints of SQLite's write-ahead log (WAL) that never overlap a write.

SQLite from 3.7.0 to 3.51.2, except 3.44.6 and 3.50.7, can lose committed transactions and corrupt the
file if one connection resets the WAL while another begins a checkpoint (https://sqlite.org/wal.html,
"The WAL-Reset Bug"). Only the holder of the write lock can reset the WAL, but automatic checkpoints run
after that lock is released, and the blocking modes go on without it after a timeout. Every connection
therefore disables automatic checkpoints, and this module runs passive ones while it holds the write lock.
The lock is SQLite's own, so it excludes other processes too and is released if its process is killed.

The checkpoint of the last connection to close is safe, because it locks the whole database.
"""

import time
from functools import cached_property
from pathlib import Path

from sqlalchemy import Engine

MAX_WAL_BYTES = 4 << 20  # about SQLite's own threshold of 1,000 pages
# A reset truncates the file to the limit, so a larger file always has frames to checkpoint.
WAL_PRAGMAS = ("wal_autocheckpoint=0", f"journal_size_limit={MAX_WAL_BYTES}")
RETRY_INTERVAL_SECONDS = 0.02


class WriteAheadLog:
    """The WAL of one SQLite database, all of whose connections have set `WAL_PRAGMAS`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def run_checkpoint(self) -> None:
        """Copy frames into the database, as far as current readers allow and without waiting for them."""
        # A connection cannot run a checkpoint inside its own transaction, so this takes two.
        with self._engine.connect() as lock_holder, self._engine.connect() as connection:
            lock_holder.exec_driver_sql("BEGIN IMMEDIATE")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").close()
            lock_holder.rollback()

    def checkpoint_if_full(self) -> None:
        """Run a checkpoint if the WAL exceeds `MAX_WAL_BYTES`, so that the next write can reset it."""
        if self._get_size() > MAX_WAL_BYTES:
            self.run_checkpoint()

    def truncate(self, timeout_seconds: float) -> None:
        """Remove every earlier frame from the file, retrying for `timeout_seconds` while readers need them.

        Writers continue between retries.
        """
        deadline = time.monotonic() + timeout_seconds
        with self._engine.connect() as connection:
            connection.detach()  # its size limit must not reach the pool
            connection.exec_driver_sql("PRAGMA journal_size_limit=0").close()
            page_bytes = connection.exec_driver_sql("PRAGMA page_size").scalar_one()
            while True:
                self.run_checkpoint()
                # Rewrite the header page. The first write after a complete checkpoint resets the WAL.
                connection.exec_driver_sql("PRAGMA user_version=0")
                has_one_frame = self._get_size() < 2 * page_bytes
                if has_one_frame or time.monotonic() > deadline:
                    return
                time.sleep(RETRY_INTERVAL_SECONDS)

    def _get_size(self) -> int:
        try:
            return self._path.stat().st_size
        except FileNotFoundError:  # the last connection has closed
            return 0

    @cached_property
    def _path(self) -> Path:
        """Ask SQLite, which has resolved any symbolic link."""
        with self._engine.connect() as connection:
            return Path(f"{connection.exec_driver_sql('PRAGMA database_list').all()[0].file}-wal")
