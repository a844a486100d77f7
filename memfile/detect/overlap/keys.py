from memfile.detect.claims import *  # noqa: F403  # MOVED
