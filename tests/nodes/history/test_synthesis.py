"""Duplicates, by words and by embeddings."""

from memory.facts import Entry
from memory.preferences import Opinion
from memory.schema import FactRow, MentionRow
from nodes.history.likeness import paraphrases
from nodes.history.synthesis import synthesize


async def know(past, text, kind="decision", **fields):
    message_id = await past.said(text)
    fact = FactRow(kind=kind, origin="penny", subject="style", text=text, quote=text, time=past.clock.now(), **fields)
    fact.message_id = message_id
    await past.memory.facts.add(Entry(fact))


async def like(past, topic):
    await past.memory.preferences.add(Opinion(topic, "like", "penny", past.clock.now(), await past.said(topic)))


async def test_duplicates_are_reported_and_then_merged_with_their_provenance(past):
    await know(past, "Use *Postgres*", reason="it has JSON")
    await know(past, "use postgres.")
    await know(past, "Use Postgres", project="shop")
    await know(past, "Do not use Postgres")
    await know(past, "Keep answers short", "insight")
    for topic in ("board games", "Board game", "board"):
        await like(past, topic)

    assert await synthesize(past.services, apply=False, project="shop") == "No duplicates."
    report = await synthesize(past.services, apply=False, project=None)
    assert "“Use \\*Postgres\\*” stands for “use postgres.”" in report and "style: “Keep answers short”" in report
    assert len(await past.facts()) == 5

    assert "Merged 2 sets" in await synthesize(past.services, apply=True, project=None)
    *_, merged, kept = await past.memory.facts.all()
    assert (merged.superseded_by, merged.quote, len(await past.facts())) == (kept.id, "use postgres.", 4)
    assert await past.listed("like") == {"Board game": 2, "board": 1} and len(await past.rows(MentionRow)) == 3
    assert (await synthesize(past.services, apply=True, project=None)).startswith("No duplicates.")


async def test_the_real_embedder_joins_other_words_for_a_thing_and_keeps_neighbours_apart(learning_with, real_embedder):
    embedder = (await learning_with(EMBEDDING_ONNX_MODEL=real_embedder)).services.embedder
    known = ["horror movies", "coffee", "dark roast coffee", "Monday quiz"]
    new = ["horror films", "tea", "coffee grinders", "light roast coffee", "Tuesday quiz"]
    assert await paraphrases(embedder, 0.85, new, known) == [[0], [], [], [], []]
    # As with an embedder that puts everything close together.
    assert await paraphrases(embedder, 0.1, new, known) == [[0], [], [], [], []]
