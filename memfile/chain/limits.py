from memfile.project.limits import *  # noqa: F403  # MOVED
