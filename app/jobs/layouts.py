"""How a stored page is to be read, from the form and the instructions that it was stored with."""

from app.errors import NotFound
from app.serving.template_cache import TemplateCache
from app.store import Store
from app.store.uploads import PageJob
from model.pages.layouts import Layouts, Regions, Tables
from model.schema import Region


def layouts_of(job: PageJob, store: Store, templates: TemplateCache) -> Layouts:
    form = store.pages.form(job.page.form)
    if not form.parts:
        return [Tables(form.cells, form.columns, job.how.turn, form.rosters)]
    if not form.parts[0].template:
        if not job.how.regions:
            raise NotFound("An earlier release read this page, and did not keep its regions.")
        regions = {
            name: Region(**form.fields[name].model_dump(), box=region.box)
            for name, region in job.how.regions.items()
        }
        return [Regions(regions, job.how.turn)]
    if not (used := store.templates.used_by(form, job.page.owner)):
        raise NotFound("Its template has been deleted. Name another.", code="unknown_template")
    return [templates.get(each.id) for each in used]
