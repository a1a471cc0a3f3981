"""Batches whose readings are put straight into the store, so that they are known."""

from contextlib import closing
from urllib.parse import urlencode

from playwright.sync_api import expect

from app.settings import Settings
from app.store import Store
from app.store.ids import new_id
from app.store.pages import NewPages
from app.store.uploads import Instructions
from model.schema import Page
from tests.browser.driving import eventually
from tests.support.forms import GOOD, MARKS, log_page
from tests.support.samples import unique


class StoredBatch:
    """Each sheet is its texts by field, as `log_page` takes them. `.ids` are their entries."""

    def __init__(self, service, *sheets, form=MARKS, **outcome):
        self._http, self.name = service.http, unique("a/b&c")
        usual = GOOD if form is MARKS else {}
        with closing(Store(Settings(home=service.home).database)) as store:
            self.ids = [
                log_page(
                    store,
                    usual | texts,
                    form,
                    name=f"{n}.pdf",
                    number=1,
                    batch=self.name,
                    **outcome,
                )
                for n, texts in enumerate(sheets)
            ]
            first = Page(id=new_id(), reference="0.pdf", number=1, digest="0.pdf")
            how = Instructions(templates=(), model="reader", method="sdnn", min_confidence=None)
            store.uploads.add(NewPages(self.name, form, [first]), how)
        self.url = f"{service.url}/#documents/check?{urlencode({'batch': self.name})}"

    def open(self, visit, **options):
        page = visit(self.url, requests_may_fail=True, **options)
        ready(page)
        return page

    def entry(self, sheet, field):
        return self._http.get(f"/api/v1/predictions/{self.ids[sheet][field]}").json()

    def labels(self, field):
        return [self.entry(sheet, field)["label"] for sheet in range(len(self.ids))]


def ready(page):
    """The button that confirms, once what it would confirm has been on show for a moment."""
    button = page.locator(".checking-stage button.primary")
    expect(button).to_be_enabled()
    return button


def confirm(page):
    ready(page)
    page.keyboard.press("Enter")


def type_over(page, text):
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def saved(page):
    eventually(page, lambda: page.evaluate("sessionStorage['inkdigit.labels']") == "[]")
