/* A loopback that several commands share. Its handle is a socket with one message that is never
 * taken, and that carries these descriptors. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* Each is -1 if there is none. */
struct sharing {
    int listeners;      /* for level gate: a file of the inodes of the commands' listeners */
    int users, network; /* for walls: the network namespace, and the user namespace that owns it */
};

/* Closes `handle`, which is 0 for a run that shares nothing. */
int sharing_open(int handle, struct sharing *sharing, struct error *error);

void sharing_close(struct sharing *sharing);

/* As clone with these flags, but the child is in the shared user namespace. */
pid_t sharing_clone(const struct sharing *sharing, unsigned long flags, int *pidfd);
