"""The variables and options that make git answer the same for every user."""

# Git sets these for a hook. They describe the hook's repository, and no other.
PATH_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
LOCATION_VARIABLES = (*PATH_VARIABLES, "GIT_PREFIX")
STEADY = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0"} | {
    f"GIT_{kind}_PATHSPECS": "0" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")
}
