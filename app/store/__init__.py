"""All SQL, and the encodings of what is stored. A call is one transaction, and may block."""

from app.store.database import Database
from app.store.datasets import Datasets
from app.store.jobs import Jobs
from app.store.models import Models
from app.store.predictions import Predictions
from app.store.tallies import Tallies
from app.store.trainings import Trainings


class Store:
    def __init__(self, url: str) -> None:
        self.database = Database(url)
        self.predictions = Predictions(self.database)
        self.tallies = Tallies(self.database)
        self.models = Models(self.database)
        self.datasets = Datasets(self.database)
        self.jobs = Jobs(self.database)
        self.trainings = Trainings(self.database, self.jobs)

    def close(self) -> None:
        self.database.engine.dispose()
