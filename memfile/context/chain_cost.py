from memfile.context.selection import *  # noqa: F403  # MOVED
