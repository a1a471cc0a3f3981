"""The runtime that compare.py has MLServer load."""

import numpy as np
from mlserver import MLModel
from mlserver.types import InferenceRequest, InferenceResponse, ResponseOutput
from pipeline import Pipeline


class Digits(MLModel):
    async def load(self) -> bool:
        self.pipeline = Pipeline()
        return True

    async def predict(self, payload: InferenceRequest) -> InferenceResponse:
        [tensor] = payload.inputs
        data = getattr(tensor.data, "root", tensor.data)  # batching leaves a plain list
        if tensor.name == "image":
            frames = [self.pipeline.frame_of(image) for image in data]
        else:
            frames = list(np.frombuffer(bytearray(data), np.uint8).reshape(-1, 28, 28))
        answers = self.pipeline.answer(frames)
        digits = [answer["digit"] for answer in answers]
        distances = [distance for answer in answers for distance in answer["distances"]]
        count = len(answers)
        return InferenceResponse(
            model_name=self.name,
            outputs=[
                ResponseOutput(name="digit", datatype="INT64", shape=[count, 1], data=digits),
                ResponseOutput(
                    name="distances", datatype="FP32", shape=[count, 10], data=distances
                ),
            ],
        )
