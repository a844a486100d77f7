from memfile.edit.gate import *  # noqa: F403  # MOVED
