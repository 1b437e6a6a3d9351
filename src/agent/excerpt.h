/* The start and the end of a text of any length, in bounded memory. */
#pragma once

#include "base/buffer.h"

/* Set `limit`, the bytes that it keeps, and zero the rest. */
struct excerpt {
    size_t limit;
    size_t total;
    struct buffer kept; /* the first half of the limit, and then the latest bytes */
};

void excerpt_add(struct excerpt *excerpt, const char *bytes, size_t length);

/* Appends at most `limit` bytes of it as valid UTF-8, and a line that counts those left out. */
void excerpt_write(const struct excerpt *excerpt, size_t limit, struct buffer *text);

/* The same for a text that is all there. */
void excerpt_of(const char *whole, size_t limit, struct buffer *text);

/* Leaves it empty, with its limit. */
void excerpt_clear(struct excerpt *excerpt);
