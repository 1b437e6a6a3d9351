/* Tells a client no, in its own protocol. */
#pragma once

#include "proxy/connection.h"

enum refusal_kind {
    /* The first are in the order of `enum admission`. */
    REFUSAL_UNLISTED = ADMISSION_UNLISTED,
    REFUSAL_PRIVATE,
    REFUSAL_DENIED,
    REFUSAL_ABOVE_CEILING,
    REFUSAL_METHOD,
    REFUSAL_TUNNEL,
    REFUSAL_OTHER_SITE,
    REFUSAL_STRANGER,
    REFUSAL_MALFORMED,
    REFUSAL_TOO_LARGE,
    REFUSAL_TOO_SLOW,
    REFUSAL_UNRESOLVED,
    REFUSAL_UNREACHABLE,
    REFUSAL_UPSTREAM_UNUSABLE,
    REFUSAL_UPSTREAM_FAILED,
};

enum progress refuse(struct connection *connection, enum refusal_kind kind);

/* For a socket that gets no connection. */
void refuse_for_load(int client, enum manner manner);

/* Adds a SOCKS reply with this code to the client's output. */
bool reply_in_socks(struct connection *connection, uint8_t code);
