/* The names that are protected in every writable root but a temporary one. */
#pragma once

#include <stdbool.h>

/* NULL-terminated. */
extern const char *const protected_names[];

/* Whether the canonical path is in /proc, /sys or /dev, which no root may open. */
bool path_is_kernel_interface(const char *path);

/* Whether some file system takes these for one name. It errs towards yes. */
bool names_alike(const char *left, const char *right);

/* Whether any name in the path is like a protected one. */
bool path_has_protected_name(const char *path);
