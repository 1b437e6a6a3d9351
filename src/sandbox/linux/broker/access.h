/* What the broker may change for a caller. With walls the mounts decide that. Without them it is
 * the policy, on the path that the kernel gives for a descriptor. */
#pragma once

#include "sandbox/linux/broker/lookup.h"
#include "sandbox/linux/plan.h"

/* Whether the entry may be made, removed or renamed. */
bool may_name(const struct plan *plan, const struct place *place);

/* By the policy, at every level. `place` may be NULL; it helps with a file too deep for a path. */
bool may_change(const struct plan *plan, int file, const struct place *place);

/* Whether the floor lets the caller make plain files in the folder by itself. */
bool floor_serves(const struct plan *plan, int folder);
