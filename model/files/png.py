"""Grey pixels as a PNG file."""

import base64

import cv2

from model.arrays import Pixels


def encode_png(grey: Pixels) -> bytes:
    return cv2.imencode(".png", grey)[1].tobytes()


def png_data_url(grey: Pixels) -> str:
    return "data:image/png;base64," + base64.b64encode(encode_png(grey)).decode()
