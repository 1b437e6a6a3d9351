/* The tools as a client sees them, and the one that runs nothing. */
#pragma once

#include "server/server.h"

#define TOOL_NAMES "run apply_patch status"

enum {
    USUAL_TIMEOUT_MS = 10 * 60 * 1000,
    LONGEST_TIMEOUT_MS = 24 * 3600 * 1000,
};

/* The array of tools/list. */
json_t *tools_describe(const struct confinement *confinement);

/* NULL if there is none. */
const json_t *tools_find(const json_t *tools, const char *name);

/* `arguments` may be NULL. It removes those that are null. */
int tools_check_arguments(const json_t *tool, json_t *arguments, struct error *error);

/* The result of `status`. */
json_t *tools_status(const struct server *server, struct client client);
