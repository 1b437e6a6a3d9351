/* The name under which a server made its unix socket. Moving or linking the file does not change
 * it. */
#pragma once

#include "sandbox/follow.h"

#include <limits.h>

/* False if the system does not say, as for a server in another network namespace. */
bool bound_name_of(const struct node *socket, char name[PATH_MAX]);
