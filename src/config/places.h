/* Finds the folders that the environment and the command line name. */
#pragma once

#include "policy/policy.h"

#include <limits.h>

struct working_folder {
    const char *spelled; /* absolute, with its symlinks, which the sandbox must get to see */
    const char *real;
};

int places_find(struct arena *arena, char *const *environment, struct places *places,
                struct error *error);

/* The part of that which sets `executable` and `agent`. The second is below the folder of the
 * first, or beside it if that is named bin. */
int places_find_executables(struct arena *arena, struct places *places, struct error *error);

/* For the second executable: the absolute path of the stile that started it. */
void places_stand_in_for(const char *executable);

/* The current folder, or `change` if that is not NULL. */
int places_find_working_folder(struct arena *arena, const struct places *places, const char *change,
                               struct working_folder *folder, struct error *error);

/* Expands a leading "~/" and joins a relative path to `folder`. NULL on failure. */
const char *places_absolute(struct arena *arena, const struct places *places, const char *folder,
                            const char *path, struct error *error);

/* Whether the canonical `folder` is a home folder or lies above one. */
bool places_holds_home(const struct places *places, const char *folder);

/* Whether there is a $TMPDIR that a command may have as a writable root. */
bool places_tmpdir_is_fit(const struct places *places);

/* Resolves a path that has to be a folder; `origin` is the flag that named it. */
int places_require_folder(const char *origin, const char *path, char real[PATH_MAX],
                          struct error *error);
