"""The gallery, index.html: a page that shows every other file in the output folder."""
