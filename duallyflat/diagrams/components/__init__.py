"""Parts of pictures that several topics share."""
