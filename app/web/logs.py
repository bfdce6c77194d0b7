"""The log format, which never includes anything that a user typed."""

import logging
import time
import traceback
from typing import Any


class RedactingFormatter(logging.Formatter):
    """Formats the time in UTC, the level and the message, and tracebacks without their messages."""

    def format(self, record: logging.LogRecord) -> str:
        """Format one record."""
        timestamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        line = f"{timestamp} {record.levelname} {record.getMessage().rstrip()}"
        error = record.exc_info[1] if record.exc_info else None
        seen_errors: list[BaseException] = []
        # An exception's message may quote user input, so only its type and traceback are logged.
        while error and error not in seen_errors:
            prefix = "caused by " if seen_errors else ""
            line += f"\n{prefix}{type(error).__name__}\n"
            line += "".join(traceback.format_tb(error.__traceback__)).rstrip()
            seen_errors.append(error)
            error = error.__cause__ or error.__context__
        return line


LOGGING_CONFIG: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": RedactingFormatter}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"factortutor": {"level": "INFO"}},
}
