"""The server's settings."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from ..common.errors import InputError
from ..course.course import BUNDLED_COURSE_DIRECTORY
from ..db.database import build_sqlite_url

ENVIRONMENT_PREFIX = "FACTORTUTOR_"


class ServerSettings(BaseSettings):
    """Each field is an option of `serve` and a FACTORTUTOR_* variable, so its name must not change."""

    model_config = SettingsConfigDict(env_prefix=ENVIRONMENT_PREFIX, env_ignore_empty=True, frozen=True)

    lessons: Path = BUNDLED_COURSE_DIRECTORY
    data: Path = Field(default_factory=lambda: user_data_path("factortutor", appauthor=False))
    database: str = Field("", repr=False)  # it may hold a password
    root_path: str = ""
    workers: int = Field(1, ge=1)
    preview_token: str = ""

    @field_validator("root_path")
    @classmethod
    def _normalize_root_path(cls, path: str) -> str:
        return f"/{path.strip('/')}".rstrip("/")

    def resolve_database_url(self, create: bool = True) -> str:
        """Return `database`, or else the URL of a SQLite file in `data`. `create` makes that directory."""
        if self.database:
            return self.database
        try:
            if create:
                self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"The data folder {self.data} cannot be made: {error.strerror}. Use --data.",
                code="data-directory-unwritable",
            ) from None
        return build_sqlite_url(self.data.resolve() / "factortutor.sqlite")
