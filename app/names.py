"""How models, templates and batches are named. Commands that use no database need these too."""

import re
from typing import Annotated

from pydantic import BaseModel, Field

from model.errors import BadInput

MODEL_NAME = "[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
TEMPLATE_NAME = r"[^\x00-\x1f\x7f:/]{1,100}"
MODEL_REFERENCE = f"^({MODEL_NAME})(?::([0-9]{{1,9}}))?$"
TEMPLATE_REFERENCE = f"^({TEMPLATE_NAME})(?::([0-9]{{1,9}}))?$"

# PostgreSQL cannot store NUL, and no other control character belongs in a name.
Name = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00-\x1f\x7f]*$")]


class ModelId(BaseModel, frozen=True, from_attributes=True, use_attribute_docstrings=True):
    name: str
    version: int
    """Counts from 1 for each name, in this database only."""
    digest: str
    """The SHA-256 of the weights file, which identifies it anywhere."""
    id: int = Field(0, exclude=True)  # of its row; 0 for a file that is in no database

    def __str__(self) -> str:
        return f"{self.name}:{self.version}"


def parse_reference(reference: str, kind: str = "model") -> tuple[str, int | None]:
    """Split `NAME` or `NAME:VERSION`, of a model or a template."""
    pattern = MODEL_REFERENCE if kind == "model" else TEMPLATE_REFERENCE
    if not (match := re.fullmatch(pattern, reference)):
        raise BadInput(f"{reference!r} does not name a {kind}. Write NAME or NAME:VERSION.")
    return match[1], int(match[2]) if match[2] else None
