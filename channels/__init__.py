"""The ways to reach Penny, one transport each."""
