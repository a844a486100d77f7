from memfile.project.rule_files import *  # noqa: F403  # MOVED
