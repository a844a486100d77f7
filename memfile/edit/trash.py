from memfile.project.removed import *  # noqa: F403  # MOVED
