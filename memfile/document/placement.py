from memfile.document.revision import *  # noqa: F403  # MOVED
