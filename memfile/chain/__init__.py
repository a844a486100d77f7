"""What a host loads when it starts in a folder: its chain of instruction files and imports."""
