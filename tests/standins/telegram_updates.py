"""The people, chats and odd updates of the Telegram stand-in."""

OWNER, STRANGER, GROUP, CHANNEL = 5_100_200_300, 6_400_500_600, -1_001_000_000_001, -1_001_000_000_002
BOT = {"id": 7_000_000_001, "is_bot": True, "first_name": "Penny", "username": "Adas_Penny_bot"}


def person(user):
    return {"id": user, "is_bot": False, "first_name": "Ada" if user == OWNER else "Mallory"}


def chat(where):
    return {"id": where, "type": {GROUP: "supergroup", CHANNEL: "channel"}.get(where, "private")}


def described(file, file_id):
    """The fields by which a message carries a file. A photo comes in several sizes, of which only one is served."""
    ids = {"file_id": file_id, "file_unique_id": file_id, "file_size": file.claimed_size or len(file.data)}
    if file.voice:
        return {"voice": ids | {"duration": 2, "mime_type": file.mime}}
    if file.mime in ("image/jpeg", "image/png") and not file.claimed_size:
        thumbnail = {"file_id": "thumbnail", "file_unique_id": "thumbnail", "width": 90, "height": 60}
        return {"photo": [thumbnail, ids | {"width": 1280, "height": 853}]}
    named = ids | {"file_name": file.name, "mime_type": file.mime}
    return {"audio": named | {"duration": 2}} if file.mime.startswith("audio/") else {"document": named}


def babble(message):
    """`message(chat, sender)` gives a new one with nothing in it."""
    owner, clip = person(OWNER), {"file_id": "clip", "file_unique_id": "clip", "width": 512, "height": 512}
    sticker = clip | {"type": "regular", "is_animated": False, "is_video": False, "emoji": "👍"}
    custom = {"old_reaction": [], "new_reaction": [{"type": "custom_emoji", "custom_emoji_id": "5"}, {"type": "paid"}]}
    return [
        {"message": message(OWNER, owner) | {"sticker": sticker}},
        {"message": message(OWNER, owner) | {"animation": clip | {"duration": 1}, "document": clip}},
        {"message": message(OWNER, owner) | {"text": None, "photo": None}},
        {"message": message(OWNER, owner) | {"text": 7}},
        {"message": message(OWNER, owner) | {"voice": {"duration": "long"}}},
        {"message": message(OWNER, None) | {"text": "from nobody"}},
        {"message": message(OWNER, BOT) | {"text": "from a bot"}},
        {"message": {"text": "with no chat"}},
        {"message": "no object"},
        {"message": None},
        {"edited_message": message(OWNER, owner) | {"location": {"latitude": 51.5, "longitude": 0}}},
        {"channel_post": message(CHANNEL, owner) | {"text": "a post"}},
        {"message_reaction": {"chat": chat(OWNER), "message_id": 1, "user": owner, "date": 1} | custom},
        {"callback_query": {"id": "0", "from": owner, "chat_instance": "1"}},
        {"next_years_feature": {"id": 1}},
        {},
    ]
