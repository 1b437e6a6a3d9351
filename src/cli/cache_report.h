/* What becomes of a write to a tool cache, for `check` and `config explain`. */
#pragma once

#include "cli/json.h"
#include "sandbox/resolve.h"

/* Sets `*allowed`, and returns why, for a path that the rules make read-only. NULL if it is in no
 * cache. */
const char *cache_report_write(struct arena *arena, const struct policy *policy,
                               const struct resolved *resolved, const char *path, bool *allowed);

/* One line for each cache; `resolved` may be NULL. */
json_t *cache_report_all(struct arena *arena, const struct policy *policy,
                         const struct resolved *resolved);
