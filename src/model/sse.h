/* Server-sent events, from bytes that may be split anywhere. */
#pragma once

#include "base/buffer.h"

enum {
    SSE_EVENT_LIMIT = 16 << 20
};

/* Zero-initialised, it is at the start of a stream. */
struct sse {
    struct buffer input, type, data, id;
    size_t line, scanned; /* in `input`: where the next line starts, and how far it has no end */
    long long retry_ms;   /* the server's last `retry`, or 0 */
    bool begun, after_return, delivered;
};

/* It lasts until the next call. */
struct sse_event {
    const char *type, *id; /* "" if there is none; the id is the stream's latest */
    const char *data;      /* followed by a NUL */
    size_t length;
};

void sse_feed(struct sse *sse, const char *bytes, size_t length);

/* Returns 1 with an event, 0 if that takes more bytes, or -1 for an event above the limit. */
int sse_next(struct sse *sse, struct sse_event *event, struct error *error);

void sse_free(struct sse *sse);
