"""A request's options, from flags and the files that they name, checked as the API checks them."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import typer
from pydantic import BaseModel, ValidationError

from app.cli.output import tell
from model.errors import BadInput, finding
from model.files.roster import Roster, read_roster
from model.limits import MAX_CHARACTERS
from model.pages.templates.table import LONGEST_TITLE, Band, TemplateTable
from model.schema import Region

AnyOptions = TypeVar("AnyOptions", bound=BaseModel)

FORM_EXAMPLE = '{"score": {"box": [x, y, width, height], "format": "digits"}}'


def checked(kind: type[AnyOptions], as_flags: bool = True, /, **given: Any) -> AnyOptions:
    """An error names the option as a flag, or else as the keyword that Python's callers write."""
    try:
        return kind(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        raise BadInput(_describe(error.errors()[0], as_flags)) from None


def read_form(path: Path) -> dict[str, Any]:
    """Its regions, for scans that are read with no template."""
    form = read_description(path)
    for name in (name for name in ("sums", "tables") if form.get(name)):
        raise BadInput(f"{path} has {name}, which need a template. Use `inkdigit templates make`.")
    return dict(form["regions"])


def read_json(path: Path) -> Any:
    data = path.read_bytes()
    try:
        return json.loads(data, object_pairs_hook=_each_name_once)
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        found = repr(error.doc[error.pos :][:20]) if error.doc[error.pos :] else "the end"
        raise BadInput(
            f"{path} is not valid JSON at {place}, before {found}: {error.msg}. "
            "JSON takes double quotes, no comments, and no comma after the last item."
        ) from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} cannot be used: {error}.") from None


def read_description(path: Path) -> dict[str, Any]:
    """The API's `regions`, `tables` and `sums`; or regions by name, with no key around them."""
    match given := read_json(path):
        case {"regions": dict(named)} | {"tables": dict(named)} if given.keys() <= {
            "regions",
            "tables",
            "sums",
        } and not isinstance(named.get("box"), list):
            form: dict[str, Any] = {"regions": {}} | given
        case _:
            form = {"regions": given}
    regions = form["regions"]
    are_named = isinstance(regions, dict) and all(isinstance(r, dict) for r in regions.values())
    if not (are_named and (regions or form.get("tables"))):
        raise BadInput(f"{path} must name each region, as in {FORM_EXAMPLE}.")
    return form


def read_choices(path: Path, column: str | None = None) -> list[str]:
    return load_roster(path, column).numbers


def load_roster(path: Path, column: str | None) -> Roster:
    """Says which column it took for the ids, so that a wrong choice is seen."""
    roster = read_roster(path.read_bytes(), column, name=str(path))
    tell(f"{path}: the ids are in the column {roster.id_column!r}, from {roster.ids[0]} on.")
    return roster


def load_rosters(flags: Iterable[str], column: str | None) -> dict[str, Roster]:
    """By field, from each `--roster FIELD=FILE`."""
    rosters = {}
    for field, equals, file in (each.partition("=") for each in flags):
        if not equals:
            raise typer.BadParameter("write FIELD=FILE.", param_hint="--roster")
        rosters[field] = load_roster(Path(file), column)
    return rosters


def parse_changes(changes: Iterable[str], flag: str = "--set") -> dict[str, Any]:
    """`a.b=1` is `{"a": {"b": 1}}`. A value is JSON where it can be, and otherwise text."""
    overrides: dict[str, Any] = {}
    for change in changes:
        key, equals, text = change.partition("=")
        if not (key and equals):
            raise typer.BadParameter(f"write OPTION=VALUE, not {change!r}.", param_hint=flag)
        *parents, name = re.sub(r"-(?![0-9])", "_", key.strip()).split(".")
        group = overrides
        for parent in parents:
            group = group.setdefault(parent, {})
            if not isinstance(group, dict):
                raise typer.BadParameter(f"{parent} has no options.", param_hint=flag)
        group[name] = _value(text.strip())
    return overrides


def _value(text: str) -> Any:
    for candidate in (text, f"[{text}]"):  # so that 784,30,10 needs no quoting from the shell
        try:
            return json.loads(candidate) if text else None
        except ValueError:
            continue
    return text


def _each_name_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON parsers keep the last of two, which would drop a region without a word."""
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise ValueError(f"it names {name!r} twice; rename or remove one")
    return dict(pairs)


def _describe(fault: Any, as_flags: bool) -> str:
    match fault["loc"]:
        case ("regions", region, "[key]"):
            return f"The region {region!r} needs a name of 1 to 255 printable characters."
        case ("regions", region, *inner):
            where = ", ".join([f"The region {region!r}", *inner[:1]])
            return f"{where}: {_remedy(inner, fault)}."
        case ("tables", table, "[key]"):
            return f"The table {table!r} needs a name of 1 to {LONGEST_TITLE} printable characters."
        case ("tables", table, "grid", *_):
            return f"The table {table!r} needs a grid: a list of [x, y] points for each rule."
        case ("tables", table, "rows" | "columns" as kind, key, *inner):
            where = ", ".join([f"The table {table!r}", f"{kind[:-1]} {key}", *inner[:1]])
            return f"{where.removesuffix(', [key]')}: {_remedy(inner, fault, Band)}."
        case ("tables", table, *inner):
            where = ", ".join([f"The table {table!r}", *inner[:1]])
            return f"{where}: {_remedy(inner, fault, TemplateTable)}."
        case ("sums", *_):
            return 'Give the sums as [{"parts": ["q1", "q2"], "total": "total"}].'
        case ("columns", column, *inner) if not as_flags:
            return f"columns[{column!r}]: {_remedy(inner, fault)}."
        case ("columns", column, *inner):
            return f"--column {column}: {_remedy(inner, fault)}. Write it as in 2-11.max=30."
        case ("rosters", column, "[key]"):
            return f"A table's roster goes by its column's number, from 1, not by {column!r}."
        case (keyword, *_) if not as_flags:
            return f"{keyword}: {_remedy(fault['loc'], fault)}."
        case (flag, *_):
            return f"--{flag.replace('_', '-')}: {_remedy(fault['loc'], fault)}."
    return f"The options conflict: {_remedy((), fault)}."


def _remedy(place: Sequence[str | int], fault: Any, kind: type[BaseModel] = Region) -> str:
    """Pydantic's own words, except where they would speak of tuples and patterns."""
    match place:
        case (_,) if fault["type"] == "extra_forbidden" and len(fault["loc"]) > 1:
            return f"there is no such option. Use {', '.join(kind.model_fields)}"
        case ("box", *_):
            return "give [x, y, width, height] in pixels, with a width and height above 0"
        case ("length", *_):
            return f"give a number of digits up to {MAX_CHARACTERS}, or a range such as 4-6"
        case ("years", *_):
            return "give a year in full, or a range such as 1930-1975"
        case ("choices", _) if fault["type"].startswith("string"):
            return f'{fault["input"]!r} must be text of one short line, in quotes as in "007"'
        case ("model",):
            return "write NAME or NAME:VERSION. `inkdigit models list` shows them"
        case ("name",):
            return f"give a name of 1 to {LONGEST_TITLE} printable characters"
        case ("batch",):
            return "give a name of 1 to 255 printable characters"
    return finding(fault, "")
