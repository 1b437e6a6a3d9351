/* Checks a tree of values against the table of keys. */
#pragma once

#include "config/keys.h"
#include "config/settings.h"

/* Checks one layer, and drops from it the keys that are unknown or that it may not set. */
int schema_check(struct settings *settings, struct value *tree, const struct key *file,
                 struct error *error);

/* Checks that a tree which passed schema_check, or a merge of such, lacks no required key. */
int schema_check_complete(const struct value *tree, const struct key *file, struct error *error);

/* Checks the single words at the top of the merged layers, which schema_check leaves for then. */
int schema_check_winners(const struct value *root, struct error *error);
