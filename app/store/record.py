from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """A row as the API and the command line show it. Docstrings become the OpenAPI text."""

    model_config = ConfigDict(frozen=True, from_attributes=True, use_attribute_docstrings=True)
