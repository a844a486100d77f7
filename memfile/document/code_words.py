from memfile.document.inline import *  # noqa: F403  # MOVED
