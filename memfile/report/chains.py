from memfile.report.status import *  # noqa: F403  # MOVED
