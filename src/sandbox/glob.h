/* Finds the existing paths that a deny glob names. */
#pragma once

#include "base/arena.h"

enum {
    GLOB_MATCH_LIMIT = 8192
};

/* Appends the files, folders and symlinks that the absolute `pattern` matches, in the order of
 * path_compare, and nothing below a match. `*`, `?` and `[...]` match bytes within one name, dots
 * too. `**` is any number of folders, and is alone in not following symlinks. `max_depth` counts
 * levels from the first wildcard on; 0 is no limit. It is an error if a match could be missed. */
int glob_expand(struct arena *arena, const char *pattern, unsigned max_depth, string_list *matches,
                struct error *error);
