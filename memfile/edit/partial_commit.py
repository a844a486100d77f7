from memfile.edit.transaction import *  # noqa: F403  # MOVED
