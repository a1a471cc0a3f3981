"""Prometheus metrics, summed over the API processes of one `inkdigit serve`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from app.store.jobs import State

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)


@dataclass
class Gauges:
    """What the database says, and so the same on every host. None: it did not answer."""

    live: Mapping[str, int]
    database_up: bool = False
    trainings: Mapping[str, int] | None = None  # how many are in each state
    pages: tuple[int, float] | None = None  # how many are waiting, and the longest wait

    def collect(self) -> Iterable[Metric]:
        yield GaugeMetricFamily("inkdigit_database_up", "Whether it takes writes", self.database_up)
        live = GaugeMetricFamily("inkdigit_live_version", "The live version", labels=["model"])
        for name, number in self.live.items():
            live.add_metric([name], number)
        yield live
        if self.trainings is not None:
            jobs = GaugeMetricFamily("inkdigit_jobs", "Training jobs", labels=["state"])
            for state in get_args(State):
                jobs.add_metric([state], self.trainings.get(state, 0))
            yield jobs
        if self.pages is not None:
            count, age = self.pages
            yield GaugeMetricFamily("inkdigit_waiting_pages", "Pages waiting for a worker", count)
            yield GaugeMetricFamily("inkdigit_oldest_waiting_page_seconds", "The longest wait", age)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        # Looking up the labels takes longer than counting.
        self.requests = cache(
            self._counter("requests", "HTTP requests", "method", "route", "status").labels
        )
        self.request_seconds = cache(
            self._histogram("request_seconds", "Time to reply", "route").labels
        )
        self.answers = cache(
            self._counter("answers", "Digits and numbers read", "model", "verdict").labels
        )
        self.unlogged = self._counter("unlogged_answers", "Answers given when the log had failed")
        self.refused_models = self._counter("refused_models", "Model versions that would not load")
        self.forward_passes = self._counter("forward_passes", "Passes shared by single requests")
        self.commit_seconds = self._histogram("commit_seconds", "Time to commit a group")

    def render(self, gauges: Gauges) -> bytes:
        counts = self._registry
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            counts = CollectorRegistry()
            MultiProcessCollector(counts)  # type: ignore[no-untyped-call]
        return generate_latest(counts) + generate_latest(gauges)

    def _counter(self, name: str, text: str, *labels: str) -> Counter:
        return Counter(f"inkdigit_{name}", text, labels, registry=self._registry)

    def _histogram(self, name: str, text: str, *labels: str) -> Histogram:
        return Histogram(f"inkdigit_{name}", text, labels, buckets=SECONDS, registry=self._registry)
