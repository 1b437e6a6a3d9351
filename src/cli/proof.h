/* Shows that this host enforces a boundary, by running a command that tries to cross one. */
#pragma once

#include "policy/policy.h"

/* Returns what was shown, or NULL with the cause and the fix. */
const char *proof_run(struct arena *arena, const struct places *places, struct error *error);
