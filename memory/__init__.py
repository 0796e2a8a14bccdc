"""What Penny keeps. SQLite is the truth."""
