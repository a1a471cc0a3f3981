"""Run by compare.py in LitServe's environment, with a port and settings as JSON."""

import json
import sys
from typing import Any

import litserve
from pipeline import Pipeline

from model.arrays import Frame
from model.intake.sample import from_pixels


class Digits(litserve.LitAPI):
    def setup(self, device: str) -> None:
        self.pipeline = Pipeline()

    def decode_request(self, request: dict[str, Any]) -> Frame | None:
        if "image" in request:
            return self.pipeline.frame_of(request["image"])
        return from_pixels(request["pixels"]).frame

    def batch(self, inputs: list[Frame]) -> list[Frame]:
        return inputs

    def predict(self, x: Any) -> Any:
        return self.pipeline.answer(x) if self.max_batch_size > 1 else self.pipeline.answer([x])[0]


if __name__ == "__main__":
    port, settings = int(sys.argv[1]), json.loads(sys.argv[2])
    server = litserve.LitServer(
        Digits(max_batch_size=settings["batch"], batch_timeout=settings.get("wait_ms", 0) / 1000),
        accelerator="cpu",
        workers_per_device=settings["workers"],
        fast_queue=settings.get("fast_queue", False),
    )
    server.run(
        host="127.0.0.1",
        port=port,
        num_api_servers=settings["api_servers"],
        log_level="warning",
        generate_client_file=False,
    )
