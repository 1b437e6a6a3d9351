/* The checks that involve more than one value, or the names in a table. */
#pragma once

#include "config/value.h"

/* For the merged layers. */
int consistency_check(const struct value *root, struct error *error);

/* For a table of permission profiles, which may be NULL. */
int consistency_check_profiles(const struct value *profiles, struct error *error);
