"""What an agent is given: `context`, search results, and what is withheld from both."""
