from memfile.context.lookup import *  # noqa: F403  # MOVED
