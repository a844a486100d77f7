from memfile.project.folders import *  # noqa: F403  # MOVED
