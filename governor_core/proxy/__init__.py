"""`governor mcp`, which stands between an MCP client and a server that speaks over standard I/O."""
