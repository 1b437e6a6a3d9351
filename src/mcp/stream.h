/* A stream of messages as server-sent events, which a server may cut and have resumed. */
#pragma once

#include "mcp/link.h"
#include "model/http.h"

struct stream {
    struct http_exchange *exchange;
    bool is_checked;
    bool is_standing; /* it belongs to no request, so it is opened again even with no id */
    struct buffer last_id;
    long long retry_ms, resume_at; /* the second is 0 unless it waits to be opened again */
    unsigned failures;
};

/* Returns 1 with a message, 0 if there is none now, or -1 if there will be no more. */
int stream_take(struct mcp_peer *peer, struct stream *stream, struct rpc_message *message,
                struct error *error);

void stream_close(struct stream *stream);
