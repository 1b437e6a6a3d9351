/* stile mcp-server: the sandbox as tools for any client of MCP, on standard input and output. */
#pragma once

#include "agent/confinement.h"
#include "approval/rulebook.h"
#include "rpc/lines.h"
#include "rpc/message.h"

enum {
    /* Each holds four descriptors, of the 1024 that are usual. */
    MOST_CALLS = 128
};

/* Who sent a request. */
struct client {
    bool is_stateless;
    bool shows_forms; /* to its user */
};

struct server {
    struct arena *arena;
    struct confinement *confinement; /* as at the start, but its policy has the lasting steps */
    string_list flags;               /* its flags, and those steps */
    struct rulebook rules;
    json_t *tools;
    bool is_initialized;
    struct client client; /* as `initialize` described it */
    struct tool_call *calls[MOST_CALLS];
    struct line_reader input;
    struct line_writer output;
    bool is_broken; /* a message could not be sent, for `failure` */
    struct error failure;
};

int run_mcp_server(struct arena *arena, const struct options *options, struct error *error);
