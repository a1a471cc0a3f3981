"""Every setting, read from `INKDIGIT_*` variables. docs/settings.md describes each one."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import quote

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    IPvAnyNetwork,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.errors import BadSettings
from app.origins import checked_origin
from model.data.mnist import MIRRORS
from model.errors import finding

T = TypeVar("T")


def _split_on_commas(value: object) -> object:
    if not isinstance(value, str):
        return value
    items = [item.strip() for item in value.split(",") if item.strip()]
    if value and not items:  # as `$FIRST,$SECOND` gives when a secret is missing
        raise ValueError("it is set, but lists nothing")
    return items


def _folder(path: Path) -> Path:
    try:
        return path.expanduser().absolute()
    except RuntimeError:
        raise ValueError(f"{path.parts[0]} is nobody's home folder") from None


def _usable_in_a_header(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if not (text and text.isascii() and text.isprintable()):
        raise ValueError("a key must be printable ASCII, and not blank")
    return SecretStr(text)


Key = Annotated[SecretStr, AfterValidator(_usable_in_a_header)]
CommaSeparated = Annotated[tuple[T, ...], NoDecode, BeforeValidator(_split_on_commas)]
Folder = Annotated[Path, AfterValidator(_folder)]
Origin = Annotated[
    str,
    AfterValidator(lambda origin: origin if origin in ("*", "null") else checked_origin(origin)),
]


class Settings(BaseSettings):
    # Compose passes a variable that is not set as an empty one.
    model_config = SettingsConfigDict(env_prefix="INKDIGIT_", env_ignore_empty=True, frozen=True)

    home: Folder = Path("~/.inkdigit")
    database_url: SecretStr | None = None
    database_timeout: float = Field(2.5, gt=0, le=600)

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    workers: int = Field(1, ge=1, le=256)
    page_workers: int | None = Field(None, ge=1, le=256)
    default_model: str = "lenet5"

    api_keys: CommaSeparated[Key] = ()
    admin_key: Key | None = None
    allow_keyless_bind: bool = False
    cors_origins: CommaSeparated[Origin] = ()
    trusted_proxies: CommaSeparated[IPvAnyNetwork] = ()

    store_ink: Literal["original", "none"] = "original"
    retention_days: float | None = Field(None, gt=0, le=36500)
    on_log_failure: Literal["refuse", "answer"] = "refuse"

    max_models: int = Field(8, ge=3)
    max_requests: int = Field(512, ge=1)
    max_buffered_mb: int = Field(256, ge=1)
    max_work_seconds: float = Field(60, gt=0)

    mnist_dir: Folder | None = None
    mnist_mirrors: CommaSeparated[str] = tuple(MIRRORS)
    offline: bool = False
    train_dir: Folder | None = None
    job_lease_seconds: float = Field(30, ge=1)

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    log_format: Literal["auto", "json", "text"] = "auto"
    access_log: bool = True

    @property
    def database(self) -> str:
        if self.database_url is None:
            return f"sqlite:///{quote(str(self.database_file), safe='/: ')}"
        return self.database_url.get_secret_value()

    @property
    def database_file(self) -> Path:
        return self.home / "inkdigit.db"

    @property
    def mnist_folder(self) -> Path:
        return self.mnist_dir or self.home / "mnist"

    @property
    def keyless(self) -> bool:
        """Whether the environment sets no key, so that callers with none may recognise."""
        return not self.api_keys and self.admin_key is None


def load_settings(**overrides: Any) -> Settings:
    """The environment's settings, under those overrides that are not None."""
    try:
        return Settings(**{name: value for name, value in overrides.items() if value is not None})
    except ValidationError as error:
        faults = (finding(f, f"INKDIGIT_{f['loc'][0]}".upper()) for f in error.errors())
        raise BadSettings(f"{'; '.join(faults)}. Correct or unset it.") from None
