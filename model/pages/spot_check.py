"""How often the fields that nobody looks at are wrong, as a random sample of them tells it."""

from pydantic import BaseModel, computed_field

_TAIL = 0.025  # on each side of a 95% interval


class SpotCheck(BaseModel, frozen=True, use_attribute_docstrings=True):
    """The interval is Clopper and Pearson's, which holds however small the sample is."""

    fields: list[str]
    """The entries that were drawn from those with no doubt and no label."""
    checked: int
    """Those of them that have a label by now."""
    wrong: int
    """Those whose label differs from what the download had."""
    later_pages: int
    """Pages that have been read since, of which the sample says nothing."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def low(self) -> float:
        """The lower end of a 95% interval for the share that is wrong."""
        return _least_share(self.wrong, len(self.fields))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def high(self) -> float:
        """Its upper end. An unchecked field counts as wrong, since people skip the hard ones."""
        return 1 - _least_share(self.checked - self.wrong, len(self.fields))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def statement(self) -> str:
        """The result in words."""
        drawn = len(self.fields)
        found = f"{self.wrong:,} wrong in a random sample of {drawn:,} accepted and blank fields"
        if self.checked < drawn:
            found += f", of which only {self.checked:,} were checked"
        interval = f"{self.low:.1%} to {self.high:.1%}"
        said = f"{found}, so {interval} of such fields are wrong, with 95% confidence"
        if self.later_pages:
            said += f"; this says nothing of the pages that were read since ({self.later_pages:,})"
        return said


def _least_share(found: int, drawn: int) -> float:
    from scipy.special import betaincinv  # slow to import, and most batches have no spot check

    return float(betaincinv(found, drawn - found + 1, _TAIL)) if found else 0.0
