from memfile.detect.safety.hidden_text import *  # noqa: F403  # MOVED
