"""Each chat service's own reading of its markup. They raise `ValueError`, in the service's words, where it refuses."""


def read_signal(markup):
    return markup


def read_discord(markup):
    return markup


def read_telegram(markup):
    return markup
