/* The stdio transport: one message on each line. Nothing here waits, so it suits a poll loop. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"

#include <sys/types.h>

enum {
    RPC_MESSAGE_LIMIT = 16 << 20
};

/* Zero-initialised, it is at the start of a stream. */
struct line_reader {
    struct buffer input;
    size_t start, scanned; /* in `input`: where the next line starts, and how far it has no end */
    bool begun, ended, skipping;
};

/* One read, with its result and errno. Take all the lines before the next. */
ssize_t lines_read(struct line_reader *reader, int fd);

/* The same for bytes from elsewhere. A length of 0 is the end of the stream. */
void lines_feed(struct line_reader *reader, const char *bytes, size_t length);

/* It lasts until the next read, and has no line break, and no NUL behind it. */
struct line {
    const char *text;
    size_t length;
};

/* Returns 1 with a line that is not blank, or 0 if that takes more bytes. A line above the limit
 * gives -1 once, as soon as that is known, and the rest of it is skipped. */
int lines_next(struct line_reader *reader, struct line *line, struct error *error);

/* Zero-initialised, it is empty. */
struct line_writer {
    struct buffer output;
    size_t sent;
};

/* Takes over `message`. NULL, as from a builder that ran out of memory, is an error. */
int lines_queue(struct line_writer *writer, json_t *message, struct error *error);

/* The bytes that wait. While there are any, poll for POLLOUT. */
size_t lines_pending(const struct line_writer *writer);

/* Writes what `fd` takes, which is all of it unless that is non-blocking. -1 with errno set if the
 * reader has gone: a socket raises no SIGPIPE, but a pipe does. */
int lines_flush(struct line_writer *writer, int fd);
