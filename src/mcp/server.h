/* One MCP server, as its client sees it. Only one thread at a time may use it. */
#pragma once

#include "mcp/link.h"

/* Who answers a server's questions. Zero-initialised, it declines them all. */
struct mcp_asker {
    /* From the parameters of elicitation/create to its result; NULL declines. */
    json_t *(*ask)(void *context, const json_t *params);
    void *context;
};

struct mcp_server {
    struct mcp_peer peer;
    struct link *link;    /* NULL once it has failed for good */
    struct error failure; /* why */
    json_t *capabilities;
    json_t *tools; /* those that may be offered, as it listed them */
    bool tools_changed, is_busy;
    json_int_t next_id;
    struct mcp_asker asker;
    unsigned questions; /* during the current call */
};

/* Starts or contacts it, and lists its tools. Set the peer's settings, table and waiter, and zero
 * the rest. A failure is in `failure`. mcp_close has to follow either way. */
int mcp_open(struct mcp_server *server);

/* Lists its tools again. */
int mcp_refresh(struct mcp_server *server, struct error *error);

/* Returns the result of one of `tools`, or NULL. The user's time to answer is not counted. */
json_t *mcp_call(struct mcp_server *server, const json_t *tool, json_t *arguments,
                 struct mcp_asker asker, struct error *error);

/* Takes what it has sent between calls, such as pings, without waiting. */
void mcp_idle(struct mcp_server *server);

void mcp_close(struct mcp_server *server);
