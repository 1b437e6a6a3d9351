/* The text of a deny glob. */
#pragma once

#include "base/arena.h"

/* Whether `path` has a wildcard or an {a,b} group. */
bool glob_is_pattern(const char *path);

/* A pattern that matches only `path`, to put a folder in front of a glob. NULL without memory. */
char *glob_escape(struct arena *arena, const char *path);
