"""The objects that a Plot holds. Each knows the room that it needs, and its marks in any view."""
