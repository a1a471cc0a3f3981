"""Digests, by which files, weights, forms and requests are known."""

import hashlib

import orjson


def digest_of(*things: object) -> str:
    """The SHA-256 of some bytes, or of any plain data with bytes in it."""
    match things:
        case [bytes(data)]:
            return hashlib.sha256(data).hexdigest()
    return digest_of(orjson.dumps(things, digest_of, orjson.OPT_SERIALIZE_NUMPY))
