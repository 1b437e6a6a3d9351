/* The command's fresh /proc. */
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <stdbool.h>

struct proc {
    bool sealing; /* a thread is at work on it */
    pthread_t thread;
    int cause; /* why that failed, or 0 */
};

/* Mounts it read-only. For root, starts to seal the kernel's own entries. */
int proc_begin(struct proc *proc, bool as_root, struct error *error);

/* Makes the rest writable, as debuggers write to /proc/PID/mem. Call it after all else is sealed,
 * and as late as possible. */
int proc_finish(struct proc *proc, struct error *error);
