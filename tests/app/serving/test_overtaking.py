import asyncio
import time
from threading import Event

from app.bootstrap import migrate
from app.serving import answering, engines
from app.serving.recording import Requester
from app.serving.requests import PredictOptions, Submission
from app.serving.service import Service
from app.settings import Settings
from model.intake.sample import from_image
from tests.support.samples import SEVEN, picture
from tests.support.waiting import PATIENCE


def test_small_requests_are_answered_while_huge_photos_are_stuck(tmp_path, monkeypatch):
    huge, go = picture(SEVEN, size=(2000, 1500), scale=10), Event()

    def stuck_on_huge(file):
        if file == huge:
            go.wait(2 * PATIENCE)
        return from_image(file)

    monkeypatch.setitem(engines.INTAKES, "image", stuck_on_huge)
    migrate(settings := Settings(home=tmp_path, database_timeout=PATIENCE))

    async def scenario():
        service = Service(settings)

        async def digit(file):
            request = (
                Submission("image", file),
                PredictOptions(),
                Requester("id", time.perf_counter()),
            )
            return (await answering.predict(service, *request)).digit

        async with service.running():
            await service.digit_engine(None)
            photos = asyncio.gather(*(digit(huge) for _ in range(4)))
            small = asyncio.gather(digit(picture(SEVEN)), digit(picture(SEVEN, format="JPEG")))
            try:
                assert await asyncio.wait_for(small, PATIENCE) == [7, 7]
            finally:
                go.set()
            assert await photos == [7] * 4

    asyncio.run(scenario())
