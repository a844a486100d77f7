from memfile.git.blobs import *  # noqa: F403  # MOVED
