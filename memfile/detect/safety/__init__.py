"""What must never be stored: secrets, personal data, injections and hidden text."""
