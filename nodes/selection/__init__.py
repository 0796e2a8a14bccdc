"""How passages are cut from pages, ranked, and fitted into a budget."""
