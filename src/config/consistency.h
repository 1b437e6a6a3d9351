/* The checks that involve more than one value, or the names in a table. */
#pragma once

#include "config/value.h"

/* For the merged layers. */
int consistency_check(const struct value *root, struct error *error);

/* For a table of permission profiles, and for one with `domains`. Either may be NULL. */
int consistency_check_profiles(const struct value *profiles, struct error *error);
int consistency_check_domains(const struct value *network, struct error *error);
