from memfile.project.host_settings import *  # noqa: F403  # MOVED
