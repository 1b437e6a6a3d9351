/* Tells the user's own symlinks from those that a sandboxed command may have left. */
#pragma once

#include "base/arena.h"

/* `link` and `roots`, the writable ones of this run, are canonical. `state` may be NULL. */
bool could_be_planted(const char *state, const string_list *roots, const char *link);
