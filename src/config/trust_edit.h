/* Sets one project's trust_level in the text of a file, leaving every other byte as it is. */
#pragma once

#include "base/arena.h"

/* Returns the new text, or NULL. `name` is the file's, for errors. */
const char *trust_edit(struct arena *arena, const char *name, const char *text, const char *project,
                       const char *level, struct error *error);
