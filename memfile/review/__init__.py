"""Review: what changed in memory since a trusted base, who did it, and who approved it.

`base` finds the base, and `trusted` what is trusted there. `file_pairs`, `changes` and
`outside_entries` compare, `authors` attributes, `approvals` reads trailers, `approved` matches them
with changes, and `compare` puts these together. `decide` records what a person chose.
"""
