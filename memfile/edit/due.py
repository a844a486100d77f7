from memfile.edit.expire import *  # noqa: F403  # MOVED
