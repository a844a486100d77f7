from memfile.edit.add import *  # noqa: F403  # MOVED
