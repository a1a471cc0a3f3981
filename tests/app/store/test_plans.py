"""Each search reads the index that suits it, in order, so a longer log costs it nothing more."""

from contextlib import closing
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from app.store import Store
from app.store.entries import Filters
from app.store.jobs import queue_jobs
from app.store.migrate import upgrade
from tests.support.samples import always


@pytest.fixture(scope="module")
def plan_of(tmp_path_factory):
    with closing(Store(f"sqlite:///{tmp_path_factory.mktemp('plans')}/db")) as store:
        upgrade(store.database)
        store.models.register("m", always(1), "trained")
        plans = []

        @sa.event.listens_for(store.database.engine, "before_cursor_execute")
        def explain(connection, cursor, statement, parameters, context, many):
            if "FROM predictions" in statement or "FROM jobs" in statement:
                steps = cursor.execute(f"EXPLAIN QUERY PLAN {statement}", parameters)
                plans.append("; ".join(step[-1] for step in steps))

        def plan_of(search):
            search(store)
            return plans[-1]

        yield plan_of


def history(**filters):
    return lambda store: store.predictions.history(Filters(**filters), 50, cursor="f" * 32)


def claim(store):
    with store.database.write() as connection:
        queue_jobs(connection, "page", ["1"])
    store.jobs.claim("page", "worker", 60)


@pytest.mark.parametrize(
    ("search", "index"),
    [
        (history(since="2020-01-01T00:00"), "sqlite_autoindex_predictions_1"),
        (history(model="m"), "ix_predictions_version"),
        (claim, "ix_jobs_queue"),
        (history(verdict="blank"), "ix_predictions_verdict"),
        (history(batch="b", verdict="unsure", digit=7, model="m"), "ix_predictions_batch"),
        (history(reference="r", input="image"), "ix_predictions_reference"),
        (history(wrong=True, model="m", verdict="accepted"), "ix_predictions_reviewed"),
        (lambda store: store.corrections.fields(datetime.now(UTC)), "ix_predictions_reviewed"),
        (lambda store: store.corrections.digits(datetime.now(UTC)), "ix_predictions_reviewed"),
        (lambda store: store.predictions.queue(None, 50, (0.5, "0" * 32)), "ix_predictions_queue"),
        (
            lambda store: store.predictions.queue("b", 50, doubts_only=True),
            "ix_predictions_batch_queue",
        ),
    ],
)
def test_the_plan_uses_its_index_and_sorts_nothing(plan_of, search, index):
    plan = plan_of(search)
    assert index in plan.replace(";", " ").split()
    assert "TEMP B-TREE" not in plan
