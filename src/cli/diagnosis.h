/* The checks of `stile doctor`, in the order in which one depends on another. */
#pragma once

#include "cli/json.h"
#include "config/request.h"

/* Returns {ID: {id, category, status, summary, details, remediation}}, or NULL without memory. The
 * status is "ok", "warning", "fail", or "skipped" after a failure that the check depends on. */
json_t *diagnose(struct arena *arena, const struct request *request);
