from memfile.project.host_memory import *  # noqa: F403  # MOVED
