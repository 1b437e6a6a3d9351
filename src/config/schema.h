/* Checks a tree of values against the table of keys. */
#pragma once

#include "config/keys.h"

int schema_check(const struct value *table, const struct key *keys, struct error *error);
