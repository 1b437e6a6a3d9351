/* The document behind `stile config explain`. Each part is NULL when memory has run out. */
#pragma once

#include "cli/json.h"
#include "config/boundary.h"
#include "sandbox/resolve.h"

/* [{kind, source, status, reason}], the lowest first. */
json_t *explain_layers(const struct settings *settings);

/* [{key, value, origin, used, overrides: [{value, origin}]}] for `key` and all below it; for all
 * keys if that is NULL. */
json_t *explain_values(const struct settings *settings, const struct boundary *boundary,
                       const char *key);

/* {name, mode, origin, network, rules: [{access, path, origin}], reach}; `resolved` may be NULL. */
json_t *explain_boundary(const struct settings *settings, const struct boundary *boundary,
                         const struct resolved *resolved);

/* The table of secrets, as paths in the home folder. */
json_t *explain_secrets(void);

/* The setting that chose the boundary, or why the default is what it is. */
const char *explain_cause(const struct settings *settings, const struct selection *selection);
