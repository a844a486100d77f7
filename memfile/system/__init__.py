"""The machine under memfile: the disk, the date and the bundled templates."""
