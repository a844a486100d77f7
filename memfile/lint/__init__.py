"""Checking files: the rules, the engine that runs them, and the policy on changes."""
