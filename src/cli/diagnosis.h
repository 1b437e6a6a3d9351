/* The checks of `stile doctor`, in the order in which one depends on another. */
#pragma once

#include "cli/json.h"
#include "cli/options.h"

/* Returns {ID: {id, category, status, summary, details, remediation}}, or NULL without memory. The
 * status is "ok", "warning", "fail", or "skipped" after a failure that the check depends on.
 * `servers` is what `stile mcp check --json` gives, or NULL if none was tried. */
json_t *diagnose(struct arena *arena, const struct request *request, const json_t *servers);

/* In doctor.c: prints those checks, and returns the exit status. */
int doctor_report(struct arena *arena, const struct options *options, const json_t *servers,
                  struct error *error);
