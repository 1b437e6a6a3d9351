/* The {a,b} groups of a glob. */
#pragma once

#include "base/arena.h"

enum {
    BRACES_LIMIT = 256
};

/* Appends a pattern for each choice of alternatives, at most BRACES_LIMIT, in no fixed order.
 * Groups may nest. Escapes and [...] classes are left as they are, with any braces in them. */
int braces_expand(struct arena *arena, const char *pattern, string_list *patterns,
                  struct error *error);
