"""Every change that memfile makes to a file. The gate judges each draft before it is written."""
