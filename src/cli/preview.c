#include "cli/preview.h"

#include "cli/proof.h"
#include "sandbox/system.h"

/* Only a trial shows what the host allows. Where that fails, no level applies. */
bool preview_is_at_level(struct arena *arena, const struct policy *policy, enum level level)
{
    if (policy->level != LEVEL_STRONGEST)
        return policy->level == level;
    struct enforcement enforcement = {0};
    struct error ignored;
    return proof_run(arena, &policy->places, &enforcement, &ignored) && enforcement.level == level;
}

int preview_policy(struct arena *arena, const struct policy *policy, struct resolved *resolved,
                   struct error *error)
{
    if (resolve_policy(arena, policy, resolved, error) < 0)
        return -1;
    /* Most policies suit every level, and so need no trial. */
    for (enum level level = LEVEL_FULL; level <= LEVEL_SEATBELT; level++)
        if (system_check_level(arena, policy, resolved, level, error) < 0 &&
            preview_is_at_level(arena, policy, level))
            return -1;
    return 0;
}
