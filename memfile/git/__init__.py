"""The only code that talks to git.

`repo` and `trees` are on lint's path and run git directly; `log` and `commits` use GitPython.
"""
