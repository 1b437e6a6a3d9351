/* The messages of SOCKS5 (RFC 1928). */
#pragma once

#include "policy/site.h"
#include "proxy/parse.h"

enum {
    SOCKS_VERSION = 5,
    SOCKS_CONNECT = 1,
    /* Methods */
    SOCKS_ANONYMOUS = 0,
    SOCKS_PASSWORD = 2,
    SOCKS_NO_METHOD = 0xff,
    /* Replies */
    SOCKS_SUCCEEDED = 0,
    SOCKS_FAILED = 1,
    SOCKS_NOT_ALLOWED = 2,
    SOCKS_UNREACHABLE = 4,
    SOCKS_UNSUPPORTED = 7,
    SOCKS_MESSAGE_LIMIT = 4 + 1 + UINT8_MAX + 2,
};

enum parse socks_parse_greeting(struct span input, size_t *size, bool *offers_anonymous);

/* A request and a reply have one form. */
struct socks_message {
    size_t size;
    uint8_t code;      /* the command or the reply */
    bool has_endpoint; /* it is well formed, and has a port */
    struct endpoint endpoint;
};

enum parse socks_parse_message(struct span input, struct socks_message *message);

/* Returns the size. */
size_t socks_format_message(uint8_t code, const struct endpoint *endpoint,
                            uint8_t message[SOCKS_MESSAGE_LIMIT]);
