"""What the containers and the Makefile need. None of it is in the wheel."""
