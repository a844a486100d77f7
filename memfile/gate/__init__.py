"""The write gate: every way of adding, renewing or removing an entry on request.

An operation drafts its edit, and `vet` lets the lint rules judge the draft.
"""
