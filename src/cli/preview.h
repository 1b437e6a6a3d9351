/* What a run would make of a policy, for the reports. */
#pragma once

#include "sandbox/resolve.h"

/* As resolve_policy, but also fails if the level that would apply can't enforce the result. */
int preview_policy(struct arena *arena, const struct policy *policy, struct resolved *resolved,
                   struct error *error);
