/* Shows that this host enforces a boundary, by running a command that tries to cross one. */
#pragma once

#include "policy/policy.h"

struct enforcement {
    enum level level;
    struct error shortfall; /* why no stronger level applied; empty if none was tried */
    struct error handicap;  /* what should work at that level and does not; empty if all does */
};

/* Returns what was shown, or NULL with the cause and the fix. `enforcement->level` is the level to
 * ask for, and becomes the one that applied. */
const char *proof_run(struct arena *arena, const struct places *places,
                      struct enforcement *enforcement, struct error *error);
