#include "base/clock.h"
#include "mcp/link.h"
#include "model/lenient.h"
#include "rpc/revision.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MOST_NOTICES = 20,
    QUOTED_BYTES = 80,
};

static bool tick(void *context)
{
    const struct mcp_peer *peer = context;
    return waiter_tick(&peer->waiter, &(struct error){0}) == 0 && clock_ms() < peer->deadline;
}

struct waiter peer_waiter(struct mcp_peer *peer)
{
    return (struct waiter){tick, peer};
}

void peer_notice(struct mcp_peer *peer, const char *format, ...)
{
    struct error notice;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(notice.message, sizeof notice.message, format, arguments);
    va_end(arguments);
    const char *text =
        peer->notices.count < MOST_NOTICES ? arena_strdup(&peer->arena, notice.message) : NULL;
    if (text)
        (void)VECTOR_PUSH(&peer->arena, &peer->notices, text);
}

int peer_decode(struct mcp_peer *peer, const char *text, size_t length, struct rpc_message *message,
                struct error *error)
{
    static const char mark[] = "\"jsonrpc\"";
    peer->received_bytes += length;
    peer->received_messages++;
    *message = (struct rpc_message){0};
    json_error_t problem;
    json_t *json = lenient_parse(text, length, &problem);
    /* A log may quote messages, or be JSON itself. */
    bool is_meant = json ? json_object_get(json_is_array(json) ? json_array_get(json, 0) : json,
                                           "jsonrpc") != NULL
                         : length > 0 && *text == '{' && memmem(text, length, mark, strlen(mark));
    if (is_meant && !json)
        return error_set(error, "it sent a message that is not JSON: %s", problem.text);
    if (is_meant)
        return rpc_adopt(json, message, error) < 0 ? error_wrap(error, "it sent a bad message") : 1;
    json_decref(json);
    if (!peer->told_of_noise)
        peer_notice(peer, "it sent text that is no message, which is skipped: %.*s",
                    length < QUOTED_BYTES ? (int)length : QUOTED_BYTES, text);
    peer->told_of_noise = true;
    return 0;
}

bool peer_is_stateless(const struct mcp_peer *peer)
{
    return peer->revision && strcmp(peer->revision, MCP_STATELESS) == 0;
}
