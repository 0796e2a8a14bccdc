"""Chroma's own process. It answers one pickled request at a time, and ends when its input does."""

import os
import pickle
from typing import Any
from urllib.parse import unquote, urlsplit

import chromadb
from chromadb.api import ClientAPI
from chromadb.config import Settings
from filelock import FileLock


class Collections:
    def __init__(self, client: ClientAPI, prefix: str) -> None:
        self._client, self._prefix = client, prefix
        self._open: dict[str, chromadb.Collection] = {}

    def open(self, kinds: list[str], stamp: str) -> dict[str, int]:
        """Each collection's size. One that bears another stamp is emptied."""
        self.drop(keep=stamp)
        for kind in kinds:
            self._open[kind] = self._client.get_or_create_collection(
                self._prefix + kind,
                configuration={"hnsw": {"space": "ip"}},
                metadata={"stamp": stamp},
                embedding_function=None,
            )
        return {kind: collection.count() for kind, collection in self._open.items()}

    def drop(self, keep: str | None = None) -> None:
        for collection in self._client.list_collections():
            if collection.name.startswith(self._prefix) and (collection.metadata or {}).get("stamp", "") != keep:
                self._client.delete_collection(collection.name)

    def put(self, kind: str, ids: list[int], vectors: Any) -> None:
        self._open[kind].upsert([str(id) for id in ids], vectors)

    def delete(self, kind: str, ids: list[int]) -> None:
        self._open[kind].delete([str(id) for id in ids])

    def nearest(self, kind: str, vectors: Any, count: int) -> list[int]:
        found = self._open[kind].query(vectors, n_results=count, include=[])
        return [int(id) for ids in found["ids"] for id in ids]

    def distances(self, kind: str, vectors: Any) -> list[float]:
        """From each vector to its nearest."""
        found = self._open[kind].query(vectors, n_results=1, include=["distances"])
        return [distance for distances in found["distances"] or [] for distance in distances]


def _connect(place: str) -> ClientAPI:
    settings = Settings(anonymized_telemetry=False)
    address = urlsplit(place)
    if address.scheme not in ("http", "https"):
        return chromadb.PersistentClient(place, settings)
    if address.username:
        settings.chroma_client_auth_provider = "chromadb.auth.basic_authn.BasicAuthClientProvider"
        settings.chroma_client_auth_credentials = unquote(f"{address.username}:{address.password or ''}")
    secure = address.scheme == "https"
    url = address._replace(netloc=address.netloc.rpartition("@")[2]).geturl()
    return chromadb.HttpClient(url, address.port or (443 if secure else 80), secure, settings=settings)


def main() -> None:
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not pass for a reply.
    place, prefix = pickle.load(requests)
    # The child of a Penny who was killed may still be writing, and a second writer would damage the files.
    with FileLock("lock"):
        collections = Collections(_connect(place), prefix)
        while requests.peek(1):
            method, arguments = pickle.load(requests)
            reply = pickle.dumps(getattr(collections, method)(*arguments))
            replies.write(len(reply).to_bytes(4) + reply)
            replies.flush()


if __name__ == "__main__":
    main()
