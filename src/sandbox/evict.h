/* Clears away what a command left under a protected name. */
#pragma once

#include "base/arena.h"
#include "sandbox/resolve.h"

/* For a protected path that was missing at the start. A plain file there is moved below
 * STATE/evicted if `plain_files` is set, a socket is removed, and a notice says so. */
void evict(struct arena *arena, const char *state, const char *path, bool plain_files,
           string_list *notices);
