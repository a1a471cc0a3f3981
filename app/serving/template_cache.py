"""Templates in memory, since finding the features of one takes longer than reading a sheet."""

from collections.abc import Sequence
from functools import lru_cache

from app.store.forms import Form
from app.store.templates import Templates, TemplateVersion
from model.layout.template import Template

CAPACITY = 16


class TemplateCache:
    def __init__(self, stored: Templates) -> None:
        # By id: a version never changes.
        self.get = lru_cache(CAPACITY)(lambda id: Template.from_bytes(stored.file(id)))

    def form(self, versions: Sequence[TemplateVersion], pages: int = 1) -> Form:
        return Form.of_templates([(v.name, v.digest, self.get(v.id)) for v in versions], pages)
