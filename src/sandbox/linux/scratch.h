/* Without walls /dev/shm is the host's, so the command's own temporary folder is one inside it. */
#pragma once

#include "sandbox/linux/launch.h"

/* If the command's TMPDIR is POLICY_SCRATCH, makes such a folder and points TMPDIR there. */
int scratch_make(struct launch *launch, struct error *error);

/* Call once the command has ended. */
void scratch_remove(struct launch *launch);
