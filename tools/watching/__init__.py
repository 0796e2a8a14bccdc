"""One look at something that is watched, compared with the look before. Nothing here stores or sends."""
