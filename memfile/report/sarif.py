from memfile.report.github import *  # noqa: F403  # MOVED
