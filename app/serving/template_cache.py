"""Templates in memory, since finding the features of one takes longer than reading a sheet."""

from functools import lru_cache

from app.store.templates import Templates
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

    def _load(self, id: str) -> Template:
        template = self._stored.load(id)
        if template.rosters:
            self._ids.add(id)
        return template
