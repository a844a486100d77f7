"""The only code that talks to git. `process` starts it, and `log` parses its history."""
