/* What the broker may change for a caller. With walls the mounts decide that. Without them it is
 * the policy, on the path that the kernel gives for a descriptor. */
#pragma once

#include "sandbox/linux/broker/lookup.h"
#include "sandbox/linux/plan.h"

/* Whether the entry may be made, removed or renamed. */
bool may_name(const struct plan *plan, const struct place *place);

/* The same by the policy, at every level. */
bool may_change_place(const struct plan *plan, const struct place *place);

/* Whether a rule opens just this name. A symlink there could widen a later run. */
bool is_single_name(const struct plan *plan, const struct place *place);

/* By the policy, at every level. `place` may be NULL; it helps with a file too deep for a path. */
bool may_change(const struct plan *plan, int file, const struct place *place);

enum floor_right {
    FLOOR_MAKES_FILES = LANDLOCK_ACCESS_FS_MAKE_REG,
    FLOOR_MAKES_SOCKETS = LANDLOCK_ACCESS_FS_MAKE_SOCK,
    FLOOR_REWRITES = LANDLOCK_ACCESS_FS_WRITE_FILE,
};

/* Whether the floor lets the caller do that by itself, at or below `file`. */
bool floor_serves(const struct plan *plan, int file, enum floor_right right);

/* Whether it lies on a read-only mount. */
bool is_sealed(int file);

/* For a folder too deep to have a path, that of the nearest above it: no rule lies deeper. */
bool path_of(int file, char path[PATH_MAX]);

bool path_of_place(const struct place *place, char path[PATH_MAX]);
