/* Makes a folder that a running command has been granted by name.
 *
 * Around a secret, the floor allows reading only what was there at the start. So a run that may
 * need new folders sets a few aside in the state folder, has the floor cover those, and renames one
 * into place. */
#pragma once

#include "sandbox/linux/plan.h"

/* Adds them to resolved->spares, as far as they can be made. */
void spares_make(struct arena *arena, const char *state, struct resolved *resolved);

/* Sets errno. */
int spares_make_folder(const struct floor *floor, string_list *spares, const char *path);

void spares_remove(string_list *spares);
