"""All SQL, and the encodings of what is stored. A call is one transaction, and may block."""

from app.store.corrections import Corrections
from app.store.database import Database
from app.store.datasets import Datasets
from app.store.erasure import Erasure
from app.store.feed import Feed
from app.store.hands import Hands
from app.store.jobs import Jobs
from app.store.keys import Keys
from app.store.labels import Labels
from app.store.models import Models
from app.store.pages import Pages
from app.store.predictions import Predictions
from app.store.receipts import Receipts
from app.store.rereads import Rereads
from app.store.reviews import Reviews
from app.store.spot_checks import SpotChecks
from app.store.tallies import Tallies
from app.store.templates import Templates
from app.store.trainings import Trainings
from app.store.uploads import Uploads


class Store:
    def __init__(self, url: str) -> None:
        self.database = Database(url)
        self.predictions = Predictions(self.database)
        self.feed = Feed(self.database, self.predictions)
        self.keys = Keys(self.database)
        self.tallies = Tallies(self.database)
        self.corrections = Corrections(self.database)
        self.models = Models(self.database)
        self.datasets = Datasets(self.database)
        self.jobs = Jobs(self.database)
        self.trainings = Trainings(self.database, self.jobs)
        self.reviews = Reviews(self.database)
        self.labels = Labels(self.database, self.predictions)
        self.spot_checks = SpotChecks(self.database)
        self.templates = Templates(self.database)
        self.pages = Pages(self.database, self.predictions)
        self.receipts = Receipts(self.database, self.predictions, self.pages)
        self.uploads = Uploads(self.database, self.jobs, self.pages)
        self.rereads = Rereads(self.database, self.jobs, self.predictions, self.pages)
        self.hands = Hands(self.database, self.jobs, self.predictions)
        self.erasure = Erasure(self.database, self.predictions, self.pages, self.uploads)

    def close(self) -> None:
        self.database.close()
