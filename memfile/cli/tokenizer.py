from memfile.cli.install import *  # noqa: F403  # MOVED
