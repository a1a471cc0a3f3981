"""Templates in memory, since finding the features of one takes longer than reading a sheet."""

from collections.abc import Sequence
from functools import lru_cache

from app.store.forms import Form
from app.store.templates import Templates, TemplateVersion
from model.pages.templates.template import Template

CAPACITY = 16


class TemplateCache:
    def __init__(self, stored: Templates) -> None:
        self._stored, self._ids = stored, set[str]()
        self.get = lru_cache(CAPACITY)(self._load)  # by id: a version never changes

    def forget_deleted(self) -> None:
        """Any process may have deleted one, and it holds a roster."""
        if (ids := self._ids.copy()) and self._stored.existing(ids) != ids:
            self._ids.clear()
            self.get.cache_clear()

    def form(self, versions: Sequence[TemplateVersion], pages: int = 1) -> Form:
        return Form.of_templates([(v.name, v.digest, self.get(v.id)) for v in versions], pages)

    def _load(self, id: str) -> Template:
        template = Template.from_bytes(self._stored.file(id))
        self._ids.add(id)
        return template
