from memfile.context.versions import *  # noqa: F403  # MOVED
