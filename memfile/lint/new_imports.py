from memfile.lint.change_policy import *  # noqa: F403  # MOVED
