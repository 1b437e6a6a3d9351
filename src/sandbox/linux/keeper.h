/* Does for a command without walls what a pid namespace does for one with them. */
#pragma once

#include "base/error.h"

/* Forks, and returns only in the child. The parent waits for it, kills all that is left below, and
 * exits. It does so from a session of its own, which a SIGKILL to stile's group misses. */
int keeper_start(struct error *error);
