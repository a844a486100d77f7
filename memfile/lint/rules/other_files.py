from memfile.lint.across_files import *  # noqa: F403  # MOVED
