from memfile.project.chain import *  # noqa: F403  # MOVED
