/* The folders that any run could write to, and where a symlink may therefore be a plant.
 *
 * Each is a file in STATE/roots, named by the 64-bit FNV-1a hash of its canonical path in 16
 * hexadecimal digits. The file holds that path, for people. */
#pragma once

#include <stdbool.h>

/* Whether the canonical `path` lies in a root of an earlier run. `state` may be NULL. */
bool ledger_covers(const char *state, const char *path);

/* A state folder that can't be written is no error: commands must run with a read-only home. */
void ledger_enter(const char *state, const char *root);
