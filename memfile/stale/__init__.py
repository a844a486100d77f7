"""Whether a line with no source still holds: the repository now, against when it was written.

A file is cut into `passages`. Each kind of `claim` (`paths`, `commands`, `names`, `homes`,
`skills`, `dependencies`, `versions`, `settings`, `counts`) is read from them and tested on
`snapshots` of the repository. The `checker` tests today's first, and turns to `history` only for
the claims that fail.
"""
