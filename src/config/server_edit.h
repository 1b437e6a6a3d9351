/* Adds and removes a table of mcp_servers in the text of a file, leaving all else as it is. */
#pragma once

#include "config/value.h"

/* Both return the new text, or NULL. `file` is its name, for errors. */

/* `lines` are the table's, without line breaks. */
const char *server_edit_add(struct arena *arena, const char *file, const char *text,
                            const char *name, const string_list *lines, struct error *error);

/* Lines that are only a comment stay. `*removed` becomes the server's table, or NULL. */
const char *server_edit_remove(struct arena *arena, const char *file, const char *text,
                               const char *name, const struct value **removed, struct error *error);
