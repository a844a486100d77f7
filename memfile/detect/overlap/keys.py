from memfile.detect.overlap.claims import *  # noqa: F403  # MOVED
