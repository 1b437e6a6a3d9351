/* The revisions of MCP that stile speaks. They are dates, so strcmp orders them. */
#pragma once

/* Those that begin with `initialize`. The list is one of words, newest first. */
#define MCP_NEWEST_HANDSHAKE "2025-11-25"
#define MCP_HANDSHAKE_REVISIONS MCP_NEWEST_HANDSHAKE " 2025-06-18 2025-03-26 2024-11-05"

/* It has no handshake: each request has the first three of these keys in `params._meta`. */
#define MCP_STATELESS "2026-07-28"
#define MCP_META_VERSION "io.modelcontextprotocol/protocolVersion"
#define MCP_META_CAPABILITIES "io.modelcontextprotocol/clientCapabilities"
#define MCP_META_CLIENT "io.modelcontextprotocol/clientInfo"
#define MCP_META_SERVER "io.modelcontextprotocol/serverInfo"
