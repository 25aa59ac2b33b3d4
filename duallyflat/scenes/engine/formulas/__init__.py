"""The formula under the picture, and how one becomes the next."""
