"""What both peers run: inkdigit's intake and verdict, around its weights on ONNX Runtime."""

import os
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import onnxruntime

from model.arrays import Frame
from model.detection.segmenter import shipped_segmenter
from model.files.images import decode_base64
from model.intake.sample import from_image
from model.nets.weights import Weights
from model.pretrained import shipped
from model.verdict import judge


class Pipeline:
    def __init__(self) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more would spin on the cores that the server needs
        cv2.setNumThreads(1)  # as inkdigit's own server does
        self._session = onnxruntime.InferenceSession(os.environ["ONNX_FILE"], options)
        self._calibration = Weights.from_bytes(shipped()["lenet5"].read_bytes()).card.calibration
        shipped_segmenter().warm()

    @staticmethod
    def frame_of(image: str) -> Frame:
        frame = from_image(decode_base64(image)).frame
        assert frame is not None
        return frame

    def answer(self, frames: Sequence[Frame]) -> list[dict[str, Any]]:
        [distances] = self._session.run(["distances"], {"pixels": np.asarray(frames, np.uint8)})
        judgements = (judge(row, self._calibration, prepared=True) for row in distances)
        return [
            {"digit": j.digit, "confidence": j.confidence, "distances": j.distances}
            for j in judgements
        ]
