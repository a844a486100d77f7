"""The store: facts by owner and topic, in the same format, searched and never loaded whole."""
