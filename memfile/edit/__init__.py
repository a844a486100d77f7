"""Every change that memfile makes to a file. `gate` checks each draft before it is written."""
