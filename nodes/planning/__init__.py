"""The rules by which code, and not the model, decides what a message needs and what may leave the machine."""
