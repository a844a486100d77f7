from memfile.install.hosts import *  # noqa: F403  # MOVED
