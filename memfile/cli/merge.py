from memfile.cli.integrations import *  # noqa: F403  # MOVED
