/* One non-blocking socket, and what is on its way from and to it. */
#pragma once

#include "proxy/conduit.h"
#include "proxy/parse.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <stdbool.h>
#include <stdint.h>

/* What a piece of work on a connection came to. */
enum progress {
    PROGRESS_NONE, /* it waits for an event */
    PROGRESS_MADE,
    PROGRESS_ENDED, /* the input has, in good order */
    PROGRESS_BROKEN,
};

struct stream {
    int fd;
    struct event *event;
    bool readable, writable; /* as far as the events have told */
    bool shut;               /* for writing */
    struct evbuffer *input;  /* read, and not yet dealt with */
    /* To be written, in this order. A stream has a conduit only while its peer lags. */
    struct conduit conduit;
    struct evbuffer *output;
};

/* Without a socket. On failure it can still be freed. */
bool stream_init(struct stream *stream);
void stream_free(struct stream *stream);

/* Takes over `fd`. The callback has to pass its events to stream_note. */
bool stream_attach(struct stream *stream, int fd, struct event_base *base,
                   event_callback_fn callback, void *argument);
void stream_note(struct stream *stream, int fd, short events);

/* Closes the socket, and drops what was on its way. */
void stream_detach(struct stream *stream);

/* Makes the closing of the socket an error for its peer, and not an end of data. */
void stream_abort(const struct stream *stream);

struct span stream_input(const struct stream *stream);

/* Adds to the input, up to HEAD_LIMIT; past that it is broken. */
enum progress stream_read(struct stream *stream);

enum progress stream_flush(struct stream *stream, struct conduit *spare);
bool stream_is_flushed(const struct stream *stream);

/* Passes on some of the next `*limit` bytes, and counts them off. `spare` is shared by all. */
enum progress stream_relay(struct stream *from, struct stream *to, uint64_t *limit,
                           struct conduit *spare);

/* Ends the output, once it is flushed. */
enum progress stream_shut(struct stream *stream);
