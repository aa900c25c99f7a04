"""Settings: from arguments or flags, then `VERIDICAL_<NAME>`, then a TOML file."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict

from veridical._errors import InputError
from veridical._json import problems

_PREFIX = "VERIDICAL_"
_TOKEN_ADVICE = "Give a secret, or to run with no token, leave the setting out"
_IMPORT_PATH = re.compile(r"\w+(?:\.\w+)*:\w+(?:\.\w+)*")
_HOST = re.compile(r"(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d+)?")


class Settings(BaseSettings):
    """What isn't given is read from `VERIDICAL_<NAME>`. A mistake raises `VeridicalError`."""

    model_config = SettingsConfigDict(
        env_prefix=_PREFIX, env_ignore_empty=True, frozen=True, allow_inf_nan=False
    )

    mode: Literal["enforce", "shadow"] = Field(
        default="enforce", description="shadow reports, and changes no answer"
    )
    strictness: Literal["balanced", "strict"] = Field(
        default="balanced",
        description="strict also rejects on a side claim, on a doubt, when the main claim or a "
        "rule is unknown, and when an answer about an image went unread",
    )
    max_extra_calls: int = Field(default=2, ge=0, description="extra calls for one request")
    timeout_s: float = Field(
        default=10, gt=0, le=86_400, description="for the guard's own work on a request"
    )
    route_tests: Literal["auto", "off"] = Field(
        default="auto", description="off sends no test images down a route under suspicion"
    )
    upstream_timeout_s: float = Field(
        default=600, gt=0, le=86_400, description="how long the upstream may stay silent"
    )
    evidence: Literal["read", "ask"] = Field(
        default="read", description="ask spends a call on what the model says its answer rests on"
    )
    on_reject: Literal["message", "error"] = Field(
        default="message", description="a rejection is a refusal, or a 422 error"
    )
    on_error: Literal["open", "closed"] = Field(
        default="open", description="closed rejects where a check crashed or ran out of time"
    )
    detector: str = Field(
        default="facebook/detr-resnet-50",
        min_length=1,
        description="a hub name, a folder or yolo:FILE",
    )
    calibration: Path | None = Field(
        default=None, description="the detector's thresholds, from veridical calibrate"
    )
    models: Path | None = Field(
        default=None, description="a folder from veridical models, in place of the hub"
    )
    fetch_hosts: Annotated[tuple[str, ...], NoDecode] = Field(
        default=(), description="hosts whose image links may be fetched, with commas between"
    )
    rules: Path | None = Field(default=None, description="a TOML file of your own rules")
    checks: Annotated[tuple[str, ...], NoDecode] = Field(
        default=(), description="your own checks, each as package.module:name, with commas between"
    )
    audit_log: Path | None = Field(
        default=None, description="a file that gets a line for each verdict"
    )
    device: Literal["auto", "cpu", "cuda"] = Field(default="auto", description="where models run")
    token: SecretStr | None = Field(
        default=None, description="callers must send it in x-veridical-token"
    )
    allow_hosts: Annotated[tuple[str, ...], NoDecode] = Field(
        default=(),
        description="with no token, the hosts besides this machine that a request's Origin or "
        "Host may name, with commas between",
    )
    max_body_mb: float = Field(default=64, gt=0, description="the largest request")
    max_reply_mb: float = Field(default=64, gt=0, description="the largest reply that is held")
    max_image_mpx: float = Field(default=120, gt=0, description="the largest image")
    max_pdf_pages: int = Field(default=100, ge=1, description="later pages of a PDF aren't read")

    @field_validator("models")
    @classmethod
    def _expand_home(cls, value: Path | None) -> Path | None:
        return value and value.expanduser()

    @field_validator("token")
    @classmethod
    def _require_text(cls, value: SecretStr | None) -> SecretStr | None:
        if value is None:
            return None
        # No header can carry the line break that a secret's file ends with.
        if not (token := value.get_secret_value().strip()):
            raise ValueError(f"it is empty. {_TOKEN_ADVICE}")
        return SecretStr(token)

    @field_validator("checks", mode="before")
    @classmethod
    def _read_checks(cls, value: Any) -> Any:
        paths = _listed(value)
        if isinstance(paths, tuple) and not all(map(_IMPORT_PATH.fullmatch, paths)):
            raise ValueError("give each as package.module:name, and not as a file or a function")
        return paths

    @field_validator("fetch_hosts", "allow_hosts", mode="before")
    @classmethod
    def _read_hosts(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(listed := _listed(value), tuple):
            return listed
        hosts = tuple(host.lower() for host in listed)
        if info.field_name == "allow_hosts":  # An origin, as a browser shows it.
            hosts = tuple(host.split("://")[-1].removesuffix("/") for host in hosts)
        if not all(_HOST.fullmatch(host) for host in hosts):
            raise ValueError(
                "give each as cdn.example.com or cdn.example.com:8443, with no * or path"
            )
        return hosts

    def __init__(self, **values: Any) -> None:
        for name in values:
            _require_known(name)
        _refuse_misspelt_variables()
        try:
            super().__init__(**values)
        except ValidationError as error:
            # Not chained: pydantic's own message shows the values, and one may be the token.
            raise InputError(f"A setting has a wrong value. {problems(error)}.") from None


def _listed(value: Any) -> Any:
    """A tuple, from a list or from text with commas. Anything else is left for the error."""
    if isinstance(value, str):
        bare = value.removeprefix("[").removesuffix("]") if '"' in value else value
        value = re.findall(r"""[^\s,"']+""", bare)
    if not isinstance(value, list | tuple | set | frozenset):
        return () if value is None else value
    return tuple(dict.fromkeys(str(each).strip() for each in value))


def load_settings(config: Path | None, flags: Mapping[str, Any]) -> Settings:
    stored = _read(config) if config else {}
    return Settings(**{**stored, **EnvSettingsSource(Settings)(), **flags})


def refuse_empty_token(settings: Settings) -> None:
    """For a server. An empty variable counts as unset, but this is a secret that didn't arrive."""
    if settings.token is None and f"{_PREFIX}TOKEN" in map(str.upper, os.environ):
        raise InputError(f"{_PREFIX}TOKEN is empty. {_TOKEN_ADVICE}.")


def for_another_process(settings: Settings) -> dict[str, Any]:
    """The values with whole paths, and without the token."""
    values = settings.model_dump(exclude={"token"})
    paths = {name: value for name, value in values.items() if isinstance(value, Path)}
    return values | {name: path.expanduser().absolute() for name, path in paths.items()}


def _read(config: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(config.read_text(encoding="utf-8-sig"))
        for name in values:
            _require_known(name)
    except OSError as error:
        raise InputError(f"Can't read {config}: {error.strerror}. Check --config.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{config} isn't UTF-8. Save it with that encoding.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{config} isn\'t valid TOML: {error}. Write lines such as: mode = "shadow"'
        ) from error
    except InputError as error:
        raise InputError(f"{config}: {error}") from error
    return values


def _nearest(name: str, cutoff: float) -> str | None:
    matches = difflib.get_close_matches(name.lower(), Settings.model_fields, 1, cutoff)
    return matches[0] if matches else None


def _require_known(name: str) -> None:
    if name not in Settings.model_fields:
        raise InputError(f"There is no setting {name!r}. The nearest is {_nearest(name, 0)!r}.")


def _refuse_misspelt_variables() -> None:
    # Only near misses: Kubernetes sets VERIDICAL_PORT and the like for a service of that name.
    for variable in os.environ:
        name = variable.removeprefix(_PREFIX).lower()
        is_stray = variable.startswith(_PREFIX) and name not in Settings.model_fields
        if is_stray and (nearest := _nearest(name, 0.85)):
            raise InputError(
                f"The environment sets {variable}, which is no setting. "
                f"The nearest is {_PREFIX}{nearest.upper()}."
            )
