/* Connects a socket for a caller. */
#pragma once

#include "sandbox/linux/broker/copies.h"

#include <sys/socket.h>
#include <sys/un.h>

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_storage storage;
    };
    socklen_t length;
};

/* SO_TYPE, SO_DOMAIN and their like; -1 if it has none. */
int socket_option(int socket, int name);

/* Takes over `socket`, and `pinned`, a descriptor that the address depends on or -1. Returns an
 * answer for caller_answer. */
long dial(struct copies *copies, const struct caller *caller, int socket, int pinned,
          const struct address *address);
