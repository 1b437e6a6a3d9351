/* What the proxy's parsers share. Each looks at the start of a stream, and keeps no state. */
#pragma once

#include <stddef.h>

enum parse {
    PARSE_DONE,
    PARSE_SHORT, /* more bytes are needed */
    PARSE_BAD,
};

enum {
    /* For a request's head and for a TLS hello. */
    HEAD_LIMIT = 64 * 1024
};

struct span {
    const char *start;
    size_t length;
};
