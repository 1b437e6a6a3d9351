/* How the broker gets at a caller's socket.
 *
 * Where pidfd_getfd is refused, as in Docker, it makes each socket itself and keeps a copy until
 * that is connected or listening. Any longer, and the peer would not see it being closed. */
#pragma once

#include "base/arena.h"
#include "sandbox/linux/broker/caller.h"

#include <pthread.h>

struct copy {
    int socket; /* -1 once its connection has failed */
    ino_t inode;
    pid_t process; /* who got it, and under which number */
    int number;
    bool bound;
};

struct copies {
    bool needed;
    pthread_mutex_t lock; /* a blocking connect ends on another thread */
    struct arena arena;
    size_t sweep_at;
    VECTOR(struct copy) kept;
};

void copies_prepare(struct copies *copies);

/* Moves a new socket to the caller, and returns its number there. */
long copies_give(struct copies *copies, const struct caller *caller, int socket,
                 bool close_on_exec);

/* A duplicate of the caller's socket. */
int copies_borrow(struct copies *copies, const struct caller *caller, int fd);

/* Call before a bind: the copy of a socket that the caller has closed may hold the address. */
void copies_note_bind(struct copies *copies, ino_t inode);

void copies_drop(struct copies *copies, ino_t inode, bool failed);
