/* Points the tools' variables at the layer, for the caches that have no overlay. */
#pragma once

#include "sandbox/resolve.h"

/* Whether a run does that for this cache. `direct` is that folder of the layer, or -1. */
bool redirect_applies(const struct resolved *resolved, const struct cache *cache, int direct);

/* In the command's view. It replaces `*environment`. */
int redirect_caches(struct arena *arena, const struct resolved *resolved, char *const **environment,
                    struct error *error);
