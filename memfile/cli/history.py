from memfile.cli.forget import *  # noqa: F403  # MOVED
