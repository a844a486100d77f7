"""memfile inside agents: hooks, the MCP server and the memory tool."""
