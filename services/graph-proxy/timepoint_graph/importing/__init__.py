"""Loads anyone's events and links: a file becomes rows, a row becomes a moment or a link, and known events merge."""
