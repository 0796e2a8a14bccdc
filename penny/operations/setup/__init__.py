"""`penny init` and `penny config`: what she is set to, and changing it safely."""
