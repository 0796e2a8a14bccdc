"""The eight verbs, a folder each. `registry` lists them."""
