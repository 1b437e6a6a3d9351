/* --leave-sandbox: the last resort, for one command. */
#pragma once

#include "config/boundary.h"

/* Widens the entries and the network to all that the deny entries allow. Fails if the requirements
 * forbid full access. */
int leave_sandbox(struct settings *settings, struct boundary *boundary, struct error *error);
