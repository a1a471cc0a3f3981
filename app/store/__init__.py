"""All SQL. A call is one transaction; all but `express` may block, and may share threads."""

from app.store.database import Database
from app.store.datasets import Datasets
from app.store.express import Express
from app.store.inbox import Inbox
from app.store.jobs import Jobs
from app.store.leases import Leases
from app.store.models import Models
from app.store.predictions import Predictions
from app.store.tallies import Tallies


class Store:
    def __init__(self, url: str) -> None:
        self.database = Database(url)
        self.predictions = Predictions(self.database)
        self.express = Express(self.database, self.predictions)
        self.inbox = Inbox(self.database)
        self.tallies = Tallies(self.database)
        self.models = Models(self.database)
        self.datasets = Datasets(self.database)
        self.jobs = Jobs(self.database)
        self.leases = Leases(self.database)

    def close(self) -> None:
        self.express.close()
        self.database.engine.dispose()
