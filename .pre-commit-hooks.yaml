- id: memfile-lint
  name: memfile lint
  description: Check the memory files in a commit.
  entry: memfile lint --staged
  language: python
  # pre-commit never passes a deleted file, and a change to a cited source matters too.
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
