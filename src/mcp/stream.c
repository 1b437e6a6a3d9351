#include "mcp/stream.h"

#include "base/clock.h"

enum {
    USUAL_RETRY_MS = 1000,
    LEAST_RETRY_MS = 100,
    MOST_FAILED_RESUMES = 3,
};

/* Returns 0 if it will be opened again. */
static int stream_ended(struct stream *stream, bool is_resumable)
{
    const struct sse *state = http_stream(stream->exchange);
    stream->retry_ms = state->retry_ms ? state->retry_ms : stream->retry_ms;
    http_close(&stream->exchange);
    if (!is_resumable || ++stream->failures > MOST_FAILED_RESUMES)
        return -1;
    long long pause = stream->retry_ms ? stream->retry_ms : USUAL_RETRY_MS;
    /* The clock drops fractions, and a server may count on the whole pause. */
    stream->resume_at = clock_ms() + 1 + (pause > LEAST_RETRY_MS ? pause : LEAST_RETRY_MS);
    return 0;
}

int stream_take(struct mcp_peer *peer, struct stream *stream, struct rpc_message *message,
                struct error *error)
{
    struct sse_event event;
    int found = 0;
    while ((found = http_take_event(stream->exchange, &event, error)) > 0) {
        stream->failures = 0;
        if (*event.id) {
            buffer_drop(&stream->last_id, stream->last_id.length);
            buffer_add_text(&stream->last_id, event.id);
        }
        bool is_message = event.length > 0 && (!*event.type || strcmp(event.type, "message") == 0);
        if (is_message && (found = peer_decode(peer, event.data, event.length, message, error)))
            return found;
    }
    if (found == 0 && !http_has_ended(stream->exchange))
        return 0;
    bool is_resumable =
        (found == 0 || error->code == WAIT_BROKEN) &&
        (!http_has_headers(stream->exchange) || http_is_event_stream(stream->exchange)) &&
        (stream->is_standing || stream->last_id.length) && !peer_is_stateless(peer);
    if (found == 0)
        error_set(error, "it ended the stream with no answer");
    return stream_ended(stream, is_resumable);
}

void stream_close(struct stream *stream)
{
    http_close(&stream->exchange);
    buffer_free(&stream->last_id);
    *stream = (struct stream){0};
}
