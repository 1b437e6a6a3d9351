/* A way to exchange messages with one server: its standard streams, or HTTP. */
#pragma once

#include "config/settings.h"
#include "model/waiter.h"
#include "rpc/message.h"

/* Error codes, beside those of enum wait_failure. */
enum mcp_failure {
    MCP_UNAUTHORIZED = 100, /* the user has to log in, or to mend a token */
    MCP_REFUSED,            /* by a JSON-RPC error, or an HTTP status that blames the request */
    MCP_SESSION_LOST,       /* the request was not carried out, and needs a new handshake */
    MCP_ENDED,              /* the server's process is gone */
};

/* How far a server has come. */
enum mcp_stage {
    MCP_PARSED,
    MCP_FOUND, /* its executable, or something at its URL */
    MCP_AUTHENTICATED,
    MCP_LISTED,
};

/* What a connection shares with its link. */
struct mcp_peer {
    struct arena arena;
    const struct settings *settings;
    const struct value *table; /* in mcp_servers */
    enum mcp_stage stage;
    const char *revision; /* NULL during a handshake */
    const char *program;  /* its path, once that is found */
    bool is_logging_in;   /* then saved tokens are not sent */
    /* What the latest 401 or 403 asked for. */
    const char *challenge;
    /* What bounds the current wait. */
    struct waiter waiter;
    long long deadline;
    size_t received_bytes, received_messages; /* since the current request; noise counts too */
    string_list notices;                      /* for the user; escape them */
    bool told_of_noise;
};

/* A waiter that gives up at the peer's deadline too. */
struct waiter peer_waiter(struct mcp_peer *peer);

void peer_notice(struct mcp_peer *peer, const char *format, ...) PRINTF_LIKE(2, 3);

/* Returns 1 with a message, -1 for one that is malformed, or 0 for text that was never meant as
 * one, of which the user is told once. */
int peer_decode(struct mcp_peer *peer, const char *text, size_t length, struct rpc_message *message,
                struct error *error);

bool peer_is_stateless(const struct mcp_peer *peer);

struct link {
    /* It takes over the message. Only one request is open at a time. `headers` is an object of
     * further ones for HTTP, or NULL. */
    int (*send)(struct link *link, json_t *message, json_t *headers, struct error *error);
    /* Returns 1 with a message, or 0 if there was none within `wait_ms`. */
    int (*receive)(struct link *link, int wait_ms, struct rpc_message *message,
                   struct error *error);
    /* No more of the open request is wanted. */
    void (*settle)(struct link *link);
    /* Adds to an error what may explain it. */
    void (*explain)(struct link *link, struct error *error);
    /* Ends the server or the session, and frees the link. */
    void (*close)(struct link *link);
};

/* NULL on failure. */
struct link *stdio_link_open(struct mcp_peer *peer, struct error *error);
struct link *http_link_open(struct mcp_peer *peer, struct error *error);
