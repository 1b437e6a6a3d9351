/* Covers a protected or hidden path that the host makes or replaces during a run. A mount can't
 * wait on a missing name, and falls off a file that is replaced.
 *
 * It uses dnotify, since closing an inotify descriptor takes longer than a whole start. */
#pragma once

#include "sandbox/linux/plan.h"

#include <signal.h>

/* It carries the folder's descriptor. SIGIO comes instead when the queue is full. */
#define WATCH_SIGNAL SIGRTMAX

struct watched_folder {
    const char *path;
    int fd;
    bool armed;
};

struct watch {
    struct arena *arena;
    const struct plan *plan;
    int stage;
    VECTOR(struct watched_folder) folders;
    int *folder_of; /* for each of plan->watched, the descriptor that reports on it */
};

/* Looks at the paths that the descriptor `changed` reports on, or with -1 at all of them.
 * If it fails, a path lies open, and the run has to end. */
int watch_check(struct watch *watch, int changed, struct error *error);
