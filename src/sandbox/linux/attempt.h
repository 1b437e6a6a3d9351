/* One try at running the command, at the level in launch->host: start init, resolve the policy
 * while that gets ready, and follow it. */
#pragma once

#include "sandbox/linux/launch.h"
#include "sandbox/resolve.h"
#include "sandbox/sandbox.h"

/* `resolved` is filled in unless it has a cwd already. If the error has a code, nothing has run,
 * and another level can be tried. */
int attempt_run(struct launch *launch, struct resolved *resolved, struct outcome *outcome,
                struct error *error);
