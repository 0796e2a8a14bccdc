"""Thirty hostile texts, a model that obeys them, and a household that reads them."""
