/* A process of the stile executable. */
#pragma once

#include "base/arena.h"
#include "library/protocol.h"

#include <signal.h>

struct child_setup {
    string_list arguments; /* without the program's name */
    char *const *environment;
    const char *folder;
    int fds[HOSTED_FD_COUNT]; /* each from library/descriptors.h, or -1 */
};

#define CHILD_SETUP_INIT                                                                           \
    {                                                                                              \
        .fds = { [0 ... HOSTED_FD_COUNT - 1] = -1 }                                                \
    }

void child_setup_close(struct child_setup *setup);
#define AUTO_CHILD_SETUP __attribute__((cleanup(child_setup_close)))

/* Appends a NULL-terminated list, which may be NULL, without copying its texts. */
bool list_append(struct arena *arena, string_list *list, const char *const *texts);

/* Starts it in a session of its own, with no other descriptors and with default signals. `*pidfd`
 * is -1 if it has ended and been reaped already. */
int child_start(struct arena *arena, const struct child_setup *setup, int *pidfd,
                struct error *error);

/* Waits for the end, and closes `*pidfd`. The result is all zero if the host has taken it. */
siginfo_t child_reap(int *pidfd);

/* Runs a hidden call to its end, and fails with its message. It supplies the standard descriptors.
 */
int child_call(struct arena *arena, struct child_setup *setup, struct error *error);
