from memfile.detect.similarity import *  # noqa: F403  # MOVED
