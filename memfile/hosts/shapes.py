from memfile.hosts.record import *  # noqa: F403  # MOVED
