"""Three-dimensional pictures: cameras, surfaces, and what they hide."""
