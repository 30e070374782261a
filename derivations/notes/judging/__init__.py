"""A verdict for each relation of a document that has been read."""
