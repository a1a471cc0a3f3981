from functools import partial
from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, Field

from app.api.guards import ADMIN, Routes, TheService
from app.api.paging import Id, Items, Paged, Paging, page_of
from app.jobs.planning import plan_job, what_is_missing
from app.serving.service import Service
from app.store.ids import ID_PATTERN
from app.store.jobs import State
from app.store.record import Record
from app.store.trainings import Job
from model.training.catalogue import RECIPES
from model.training.recipe import Recipe

routes = Routes("/api/v1", "training")


class JobRequest(BaseModel, extra="forbid"):
    recipe: str = Field(max_length=64, examples=["quick"])
    overrides: dict[str, Any] = Field(
        default_factory=dict,
        description="Changes to the recipe's `options`; nested objects are merged.",
        examples=[{"passes": 3}],
    )
    dataset: str | None = Field(
        None, pattern=ID_PATTERN, description="The id of an uploaded data set.", examples=[None]
    )


class JobSearch(Paging):
    state: State | None = None


class Offer(Record):
    name: str
    summary: str
    data: str
    duration: str
    model: str
    """The model that it makes a version of."""
    needs_dataset: bool
    missing: str | None
    """Null if its data is at hand on this host; otherwise, how to get it."""
    options: dict[str, Any]
    """The whole recipe. A job may override any of it."""


class Offers(Items[Offer]):
    options_schema: dict[str, Any] = Field(description="The JSON Schema of `options`.")


@routes.get("/recipes", ADMIN)
async def list_recipes(service: TheService) -> Offers:
    return await service.bulk_database.run(_offers, service)


@routes.post("/jobs", ADMIN, status_code=201)
async def post_job(service: TheService, body: JobRequest) -> Job:
    """Queue a training job. It ends as a new model version, which is not live until promoted."""
    store = service.store
    plan = await service.database.run(plan_job, store, body.recipe, body.overrides, body.dataset)
    return await service.database.run(store.trainings.add, plan)


@routes.get("/jobs", ADMIN)
async def list_jobs(service: TheService, search: Annotated[JobSearch, Query()]) -> Paged[Job]:
    """Jobs with their learning curves, newest first."""
    find = partial(service.store.trainings.page, state=search.state)
    return await page_of(service.database, find, search)


@routes.get("/jobs/{id}", ADMIN)
async def get_job(service: TheService, id: Id) -> Job:
    return await service.database.run(service.store.trainings.get, id)


@routes.post("/jobs/{id}/cancel", ADMIN)
async def cancel_job(service: TheService, id: Id) -> Job:
    return await service.database.run(service.store.trainings.cancel, id)


def _offers(service: Service) -> Offers:
    offers = []
    for recipe in RECIPES.values():
        options = recipe.model_dump(mode="json")
        missing = what_is_missing(service.store, service.settings, recipe)
        described = options | {"needs_dataset": recipe.needs_dataset, "missing": missing}
        offers.append(Offer(**described, options=options))
    return Offers(items=offers, options_schema=Recipe.model_json_schema())
