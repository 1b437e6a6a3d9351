/* Makes a call that may block on a thread of its own, so that the broker is not held up. */
#pragma once

#include "sandbox/linux/broker/caller.h"

/* `call` gets a copy of `context` and returns an answer. It is made again after EINTR, unless
 * `once` is set. Then `finish` gets that copy, before the caller is answered, and keeps errno. */
struct deferred {
    long (*call)(const struct caller *caller, void *context);
    void (*finish)(void *context);
    void *context;
    size_t context_size;
    bool once;
};

/* Returns an answer for caller_answer. */
long defer(const struct caller *caller, const struct deferred *work);
