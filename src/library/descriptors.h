/* The library's descriptors in a host that may have closed its standard ones. A new descriptor
 * then gets the number 0, 1 or 2, where another thread would take it for a command's stdio. So each
 * is moved out of the way, under a lock. Failure is -1 with errno set. */
#pragma once

#include <stddef.h>

/* Takes a call that returns a new descriptor. */
#define OWN_FD(call) (descriptors_lock(), descriptors_settle(call))
void descriptors_lock(void);
int descriptors_settle(int fd);

int own_socket_pair(int ends[2]);

/* A file in memory. */
int own_file(void);

/* A copy of one of the host's. It is /dev/null for -1, and for a standard one that is closed. */
int own_copy(int fd);
