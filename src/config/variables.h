/* Makes the command's environment from the caller's. */
#pragma once

#include "config/boundary.h"

/* Sets the environment of a policy that is otherwise complete. */
int variables_build(const struct settings *settings, struct boundary *boundary,
                    struct error *error);
