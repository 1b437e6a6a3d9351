/* Home folders from /etc/passwd. getpwuid would load the name service's libraries. */
#pragma once

#include "base/arena.h"

/* Each is absolute, or NULL if the account is not listed. */
struct account_homes {
    const char *own, *named;
};

/* Finds the caller's, and that of the account `name`, which may be NULL. */
int accounts_find_homes(struct arena *arena, const char *name, struct account_homes *homes,
                        struct error *error);
