/* A network with nothing but a loopback.
 *
 * The kernel takes as long to make one as all the mounts take, so a second thread does it. */
#pragma once

#include "base/error.h"

#include <pthread.h>

struct network {
    pthread_t thread;
    int gate;
    int namespace; /* or -1, with `cause` */
    int cause;
};

/* The work starts when the writer of the pipe `gate` closes it. Any earlier, it would take the
 * processor from that writer. */
int network_begin(struct network *network, int gate, struct error *error);

/* Waits for the network, and moves the calling thread into it. */
int network_enter(struct network *network, struct error *error);
