/* Clears away what a command left where it could do harm. */
#pragma once

#include "base/arena.h"
#include "sandbox/resolve.h"

/* A plain file there is moved below STATE/evicted if `plain_files` is set, a socket is removed, and
 * a notice says so, and gives the reason. */
void evict(struct arena *arena, const char *state, const char *path, bool plain_files,
           const char *reason, string_list *notices);
