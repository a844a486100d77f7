from memfile.edit.notes import *  # noqa: F403  # MOVED
