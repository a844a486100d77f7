from memfile.detect.overlap.similarity import *  # noqa: F403  # MOVED
