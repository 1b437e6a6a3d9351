/* The file of --report. */
#pragma once

#include "cli/json.h"
#include "config/boundary.h"

/* Opens and empties it. `*protect` becomes its canonical path, or NULL for a device or a
 * descriptor. Returns a descriptor that no command inherits, or -1. */
int report_open(const struct settings *settings, const struct policy *policy, const char *name,
                const char **protect, struct error *error);

/* False with errno set. */
bool report_write(int fd, const json_t *event);
