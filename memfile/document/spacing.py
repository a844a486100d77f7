from memfile.document.patch import *  # noqa: F403  # MOVED
