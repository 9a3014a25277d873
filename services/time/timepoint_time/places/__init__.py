"""From what someone typed to a place with a zone."""
