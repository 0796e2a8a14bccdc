"""Makes pictures, speech and video, and saves them."""
