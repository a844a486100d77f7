"""Review: what changed in memory since a trusted base, who did it, and who approved it.

`base` finds the base, `changes` and `policy` compare, `authors` attributes, `approvals`
checks trailers, `judge` puts these together, and `decide` records what a person chose.
"""
