/* Which variables a command gets. */
#pragma once

#include <stdbool.h>

/* The value of `name` in a NULL-terminated list of NAME=VALUE, or NULL. */
const char *environment_get(char *const *environment, const char *name);

/* Whether the name of `variable` (NAME or NAME=VALUE) says that it holds a secret. */
bool environment_is_secret(const char *variable);
