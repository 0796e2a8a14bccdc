"""What the notebooks beside this file call. docs/notebooks.md tells how to use them."""
