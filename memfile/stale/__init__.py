"""Whether a line with no source still holds: the repository now, against when it was written.

A file is cut into `passages`, and those into `statements`. Each makes a `claim` about `paths`,
`tasks`, `names`, `packages` or `settings`, which can be tested on any of the `snapshots`. The
`checker` tests the present one first, and turns to `history` only for the claims that fail.
Given a `change`, it tests only what that can have broken.
"""
