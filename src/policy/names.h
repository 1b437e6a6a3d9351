/* The names that are protected in every writable root but a temporary one. */
#pragma once

#include <stdbool.h>

/* NULL-terminated. */
extern const char *const protected_names[];

/* Whether some file system takes these for one name. It errs towards yes. */
bool names_alike(const char *left, const char *right);
