/* Where the OAuth tokens of an MCP server are kept. policy/secrets.c hides that folder. */
#pragma once

#include "base/error.h"

#include <limits.h>

/* Tokens belong to a name and a URL together, so a server that moves gets none. */
int tokens_path(char path[PATH_MAX], const char *state, const char *name, const char *url,
                struct error *error);

/* Keeps other writers of that file out until the descriptor is closed. It never waits: errno is
 * EWOULDBLOCK while another has it. */
int tokens_lock(const char *path);

/* Returns 1, or 0 if there were none. */
int tokens_remove(const char *state, const char *name, const char *url, struct error *error);
