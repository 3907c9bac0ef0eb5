"""A batch's TOML file. Its keys are the arguments of the readers, of `Study` and of `analyze`."""

import difflib
import re
import tomllib
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo

from netage.errors import InputError, examples
from netage.io.files import FilePath, as_path
from netage.propagation import METHODS

Item = TypeVar("Item")
_NAME = re.compile(r"[^\W_][\w-]{0,59}")
_FORMS: dict[int | str, str] = {
    "age_range": ", as in age_range = [20, 80]",
    "subset": ', as in subset = ["sex=female", "rin>=7"]',
    "restart": ", as in restart = { netwalk = 0.05 }",
}
_TAKEN = ("expression", "method", "gene", "releases", "called")  # the other columns of calls.tsv


def _beside_the_file(path: str, info: ValidationInfo) -> str:
    return str((info.context or {})["folder"] / as_path(path))


def _folder_names(named: dict[str, Any]) -> dict[str, Any]:
    if "file" in named:
        raise ValueError("each needs a name, as in [expression.cortex] or [networks.hprd]")
    if taken := [name for name in named if name in _TAKEN]:
        raise ValueError(f"{examples(taken)} is the name of a column of the comparison. Use another")
    if unfit := [name for name in named if not _NAME.fullmatch(name)]:
        raise ValueError(
            f"{examples(unfit)} cannot name a folder and a column. Use another, of letters, digits, - and _"
        )
    if len({name.casefold() for name in named}) < len(named):
        raise ValueError("two names differ only in letter case, and would share a folder on some systems")
    return named


def _set_names(named: dict[str, Any]) -> dict[str, Any]:
    if astray := named.keys() & BatchFile.model_fields:
        raise ValueError(f"the key {min(astray)} belongs above the first table")
    return named


def _whole(given: Any) -> Any:
    return int(given) if isinstance(given, float) and given.is_integer() else given


Count = Annotated[int, BeforeValidator(_whole), Field(gt=0)]
File = Annotated[str, AfterValidator(_beside_the_file)]
OneOrMore = Annotated[list[Item], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]
Input = Annotated[Item, BeforeValidator(lambda given: given if isinstance(given, dict) else {"file": given})]
Named = Annotated[dict[str, Item], Field(min_length=1), AfterValidator(_folder_names)]
Sets = Annotated[dict[str, File], AfterValidator(_set_names)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    def given(self, *names: str) -> dict[str, Any]:
        """Those of these keys, or of all but ``file``, that were set. The defaults stay with the functions."""
        return self.model_dump(exclude_unset=True, include=set(names) or None, exclude={"file"})


class NetworkInput(_Table):
    file: OneOrMore[File]
    columns: list[str | Annotated[int, AfterValidator(lambda number: number - 1)]] | None = None
    species: str | int | None = None
    interactions: OneOrMore[str] | None = None
    min_score: float | None = None


class ExpressionInput(_Table):
    file: File
    samples: OneOrMore[File] | None = None
    platform: File | None = None
    scale: str | None = None
    detection: File | None = None
    age_column: str | None = None
    age_range: list[float] | None = None
    drop_unknown_ages: bool | None = None
    subset: dict[str, OneOrMore[str | int]] | OneOrMore[str] | None = None
    adjust: OneOrMore[str] | None = None
    donor: str | None = None


class Settings(_Table):
    ids: OneOrMore[File] | None = None
    species: str | int | None = None
    orthologs: File | None = None
    grouping: Literal["balanced", "age"] | None = None
    max_groups: Count | None = None
    age_transform: Literal["log", "rank"] | None = None
    thresholds: Count | None = None
    centralities: OneOrMore[str] | None = None
    permutations: Count | None = None
    level: Annotated[float, Field(gt=0, lt=1)] | None = None
    seed: int | None = None
    restart: dict[str, float] = {}


class BatchFile(_Table):
    out: File
    methods: OneOrMore[str] = list(METHODS)
    networks: Named[Input[NetworkInput]]
    expression: Named[Input[ExpressionInput]]
    truth: Sets = {}
    negative_control: Sets = {}
    settings: Settings = Settings()


_TABLES: dict[str, type[_Table]] = {
    "": BatchFile,
    "networks": NetworkInput,
    "expression": ExpressionInput,
    "settings": Settings,
}


def read_batch_file(path: FilePath) -> BatchFile:
    """Paths in it are relative to its folder. Without ``out``, results go in a folder named after it."""
    file = as_path(path)
    try:
        content = {"out": f"{file.stem}-results"} | tomllib.loads(file.read_text(encoding="utf-8-sig"))
        return BatchFile.model_validate(content, context={"folder": file.parent})
    except OSError as error:
        raise InputError(f"{file}: cannot be read ({error.strerror}).") from None
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise InputError(f"{file}: {_problem(first['type'], first['loc'], first['msg'])}.") from None
    except ValueError as error:
        raise InputError(f"{file}: is not TOML in UTF-8 ({error}).") from None


def _problem(kind: str, place: tuple[int | str, ...], message: str) -> str:
    key = ".".join(part for part in place[:3] if isinstance(part, str))
    if kind != "extra_forbidden":
        return f"{key}: {message.removeprefix('Value error, ')}" + "".join(_FORMS.get(part, "") for part in place)
    known = list(_TABLES.get(str(place[0]), BatchFile).model_fields)
    if homes := [name for name, table in _TABLES.items() if place[-1] in table.model_fields]:
        return f"the key {key} belongs {f'under [{homes[-1]}]' if homes[0] else 'above the first table'}"
    if len(place) == 3 and str(place[-1])[:1].isdigit():
        return f"{key} has a dot in its name, which TOML takes for a table. Write {place[1]}_{place[2]}..."
    near = difflib.get_close_matches(str(place[-1]), known, 1)
    return f"the key {key} is unknown. " + (f"The nearest is {near[0]}" if near else f"There are {', '.join(known)}")
