from memfile.document.pairing import *  # noqa: F403  # MOVED
