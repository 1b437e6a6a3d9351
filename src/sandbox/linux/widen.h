/* Gives a running command a wider policy.
 *
 * The floor and the filter can't change, so the broker makes each change in what is added. With
 * walls, those folders also become writable mounts, so that they work as any other root does. */
#pragma once

#include "sandbox/linux/plan.h"

/* Pure. Fails if the level can't get from `before` to `wider` while the command runs. */
int widen_plan(struct arena *arena, const struct plan *before, const struct resolved *wider,
               const struct host *host, struct plan *after, struct error *error);

/* In init. If it fails, nothing has become writable, or else the error's code is WIDEN_HALF_DONE.
 */
int widen_view(const struct plan *before, const struct plan *after, struct error *error);

enum {
    WIDEN_HALF_DONE = 1
};
