/* Does for a command without walls what a pid namespace does for one with them. */
#pragma once

#include "sandbox/linux/launch.h"

#define CHILDREN_FILE "/proc/thread-self/children"

/* Forks, and returns only in the child, with the parent's pid. Both are subreapers. The parent
 * waits for the child, clears up, and exits. It does so from a session of its own, which a SIGKILL
 * to stile's group misses. The child gets SIGCHLD if the parent dies first. */
pid_t keeper_start(struct launch *launch, struct error *error);

/* Kills all that is below the calling subreaper. */
void kill_descendants(void);
