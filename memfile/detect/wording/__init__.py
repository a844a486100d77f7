"""How a line is worded: as a change, as passing news, as a task or as an order."""
