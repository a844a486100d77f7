"""Whether the code under a fact still says what the fact says."""
