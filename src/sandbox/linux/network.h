/* A network with nothing but a loopback.
 *
 * The kernel takes as long to make one as all the mounts take, so a second thread does it. */
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <stdbool.h>

struct network {
    pthread_t thread;
    bool is_shared;
    int gate;
    int namespace; /* or -1, with `cause` */
    int cause;
};

/* The work starts when the writer of the pipe `gate` closes it. Any earlier, it would take the
 * processor from that writer. If `shared` is not -1, it is the network to enter instead. */
int network_begin(struct network *network, int shared, int gate, struct error *error);

/* Waits for the network, and moves the calling thread into it. */
int network_enter(struct network *network, struct error *error);
