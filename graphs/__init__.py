"""One graph a file: typed state, nodes and edges."""
