from memfile.report.terminal import *  # noqa: F403  # MOVED
