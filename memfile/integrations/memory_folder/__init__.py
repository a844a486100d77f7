"""The folder behind Anthropic's memory tool. Nothing here needs the SDK."""
