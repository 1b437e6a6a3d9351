/* The file of --report. */
#pragma once

#include "cli/json.h"
#include "config/boundary.h"

/* Opens and empties it. `*protect` becomes its canonical path, or NULL for a device or a
 * descriptor. Returns a descriptor that no command inherits, or -1. */
int report_open(struct arena *arena, const struct policy *policy, const char *name,
                const char **protect, struct error *error);

/* False with errno set. */
bool report_write(int fd, const json_t *event);

/* For a run that ends before it has a policy, and must not leave an earlier run's report. */
void report_refusal(struct arena *arena, char *const *environment, const char *name,
                    const struct error *cause);
