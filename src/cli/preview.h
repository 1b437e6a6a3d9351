/* What a run would make of a policy, for the reports. */
#pragma once

#include "sandbox/resolve.h"

/* As resolve_policy, but also fails if the level that would apply can't enforce the result. */
int preview_policy(struct arena *arena, const struct policy *policy, struct resolved *resolved,
                   struct error *error);

/* Whether a run would have that level. It may start a trial. */
bool preview_is_at_level(struct arena *arena, const struct policy *policy, enum level level);
