"""Reads a response's body, within a limit that holds both on the wire and after unpacking."""

import zlib

import httpx

from core.errors import FetchError

ACCEPTED_ENCODINGS = "gzip, deflate"

_GZIP_MARK = b"\x1f\x8b"


async def read_body(response: httpx.Response, host: str, limit: int) -> bytes:
    """httpx would unpack each piece whole, and one piece of a bomb can be a thousand times its size."""
    too_large = FetchError(f"{host} sent more than {limit / 1e6:g} MB, which is my limit. Try a smaller page or file.")
    declared = response.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > limit:
        raise too_large
    encodings = [name.strip() for name in response.headers.get("content-encoding", "").lower().split(",")]
    if {"br", "zstd", "compress"} & set(encodings):
        raise FetchError(f"{host} used a compression that I did not ask for and cannot unpack. Try another source.")
    # Other values, such as "none" and "utf-8", are servers' mistakes that browsers overlook.
    layers = sum(name in ("gzip", "x-gzip", "deflate") for name in encodings)
    if layers > 1:
        raise FetchError(f"{host} compressed its reply several times over, which I do not unpack. Try another source.")

    received = bytearray()
    assert isinstance(response.stream, httpx.AsyncByteStream)
    async for piece in response.stream:
        received += piece
        if len(received) > limit:
            raise too_large
    try:
        body = _unpacked(bytes(received), limit + 1) if layers and received else bytes(received)
    except zlib.error:
        raise FetchError(f"{host} sent a reply that is damaged or cut short. Try again later.") from None
    if len(body) > limit:
        raise too_large
    return body


def _unpacked(packed: bytes, most: int) -> bytes:
    # "deflate" is sent both with zlib's header and without.
    has_header = packed.startswith(_GZIP_MARK) or (packed[0] & 0x0F == 8 and int.from_bytes(packed[:2]) % 31 == 0)
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32 if has_header else -zlib.MAX_WBITS)
    body = unpacker.decompress(packed, most)
    if len(body) < most and not unpacker.eof:
        raise zlib.error("incomplete")
    return body
