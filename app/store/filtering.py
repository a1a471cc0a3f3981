"""The log's filters as SQL that reads the right index."""

import unicodedata
from collections.abc import Iterator

import sqlalchemy as sa

from app.names import parse_reference
from app.store.database import Condition, Database
from app.store.entries import Filters
from app.store.ids import first_id_at
from app.store.tables import models, predictions, versions

ROUTE_OF_TASK = {"digit": "predict", "reader": "read"}
VERSIONS = sa.select(*versions.c["id", "name", "version", "digest"], models.c.task).join(models)
# Both have the same capital, whose `lower` gives only the first.
SIGMAS = ("\N{GREEK SMALL LETTER SIGMA}", "\N{GREEK SMALL LETTER FINAL SIGMA}")

log = predictions.c


def conditions(database: Database, filters: Filters) -> list[Condition]:
    broad = [
        *_equalities(filters, "input", "verdict", "text"),
        *_version_conditions(database, filters),
    ]
    if filters.digit is not None:
        broad.append(log.text == str(filters.digit))
    narrow = list(_equalities(filters, "batch", "reference", "sheet"))
    if filters.reviewed or filters.wrong is not None:
        narrow.append(log.label.is_not(None))
    if narrow and database.is_sqlite:
        # Lacking statistics, it may pick a broad index. The wrapper hides those from it.
        broad = [sa.func.coalesce(condition, False) for condition in broad]
    return [*narrow, *broad, *_other_conditions(filters)]


def contains(column: sa.Column[str], text: str) -> Condition:
    """Whether the column has the text in it, in any case, with its accents composed or not.

    The pattern spells out each letter's forms, since SQLite knows the case of ASCII letters alone,
    and PostgreSQL only those of its locale.
    """
    pattern = "".join(map(_any_spelling, unicodedata.normalize("NFC", text)))
    return column.is_not(None) & column.regexp_match(pattern)


def _any_spelling(letter: str) -> str:
    lower = letter.lower()
    cases = {letter, lower, letter.upper(), lower.casefold(), *(SIGMAS if lower in SIGMAS else ())}
    forms = {unicodedata.normalize(form, case) for case in cases for form in ("NFC", "NFD")}
    escaped = ("".join(f"\\U{ord(character):08x}" for character in form) for form in sorted(forms))
    return f"(?:{'|'.join(escaped)})"


def _version_conditions(database: Database, filters: Filters) -> Iterator[Condition]:
    """Looked up first: a planner picks the right index for plain ids, but not for a join."""
    if not filters.model and not filters.route:
        return
    name, number = parse_reference(filters.model) if filters.model else (None, None)
    yield log.version_id.in_(
        row.id
        for row in database.rows(VERSIONS)
        if name in (None, row.name)
        and number in (None, row.version)
        and filters.route in (None, ROUTE_OF_TASK.get(row.task))
    )


def _equalities(filters: Filters, *names: str) -> Iterator[Condition]:
    return (log[name] == value for name in names if (value := getattr(filters, name)) is not None)


def _other_conditions(filters: Filters) -> Iterator[Condition]:
    if filters.reviewed is False:
        yield log.label.is_(None)
    if filters.wrong is not None:
        yield log.label != log.text if filters.wrong else log.label == log.text
    if filters.key:
        yield log.owner == filters.key
    if filters.search:
        yield contains(log.reference, filters.search)
    if filters.since:
        yield log.id >= first_id_at(filters.since)
    if filters.until:
        yield log.id < first_id_at(filters.until)
