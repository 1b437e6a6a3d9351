/* A record that is a list of texts: "list 1", which has the format's version, then the path that
 * the record is about, then the items, each NUL-ended. */
#pragma once

#include "base/arena.h"

struct list_record {
    const char *kind, *subject;
    string_list items;
};

/* Fills in the items. A record that is missing, damaged or of another version has none. */
int list_read(struct arena *arena, const char *state, struct list_record *list,
              struct error *error);

/* A state folder that can't be written is no error: commands must run with a read-only home. */
void list_write(const char *state, const struct list_record *list);
