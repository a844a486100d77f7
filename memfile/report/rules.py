from memfile.report.lint import *  # noqa: F403  # MOVED
