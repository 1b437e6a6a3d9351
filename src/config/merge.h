/* Lays one tree of values over another. Neither is changed; the result shares their parts. */
#pragma once

#include "config/value.h"

/* Tables merge key by key, and anything else replaces. `lower` may be NULL. Returns NULL when
 * memory has run out. */
struct value *merge_values(struct arena *arena, const struct value *lower,
                           const struct value *higher);

/* The same, but what lies `depth` keys down replaces even if it is a table. */
struct value *merge_to_depth(struct arena *arena, const struct value *lower,
                             const struct value *higher, unsigned depth);
