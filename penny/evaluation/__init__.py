"""`penny eval`: a model is tried on bundled cases, through the real graphs, on scratch data. See docs/eval.md."""
