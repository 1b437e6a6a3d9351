/* Turns the command line's settings into trees like those of files. */
#pragma once

#include "config/value.h"

/* Lays KEY=VALUE over `*tree`, which may be NULL. It replaces what was at KEY, even a table. */
int override_parse(struct arena *arena, const struct source *source, const char *assignment,
                   struct value **tree, struct error *error);

/* The same for a value that is ready, and has its source. */
int override_set(struct arena *arena, const char *dotted_key, struct value value,
                 struct value **tree, struct error *error);

/* The same for a key whose parts, in a NULL-terminated list, may hold dots. */
int override_set_parts(struct arena *arena, const char *const *parts, struct value value,
                       struct value **tree, struct error *error);
