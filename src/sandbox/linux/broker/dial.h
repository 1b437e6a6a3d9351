/* Connects a socket for a caller without holding up the broker. */
#pragma once

#include "sandbox/linux/broker/caller.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>

/* Wakes a thread that is connecting. */
#define DIAL_SIGNAL (SIGRTMAX - 1)

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_storage storage;
    };
    socklen_t length;
};

/* Takes over `socket`, and `pinned`, a descriptor that the address depends on or -1. Returns an
 * answer for caller_answer. */
long dial(const struct caller *caller, int socket, int pinned, const struct address *address);
