from memfile.document.fields import *  # noqa: F403  # MOVED
