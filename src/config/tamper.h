/* Keeps one run from widening a later one through a project's configuration.
 *
 * A command can't write the .codex of a root, but it can write any deeper one, and any in /tmp.
 * Such a layer counts only if it has not changed since a command first could have changed it, or
 * since the last `stile trust`. */
#pragma once

#include "config/settings.h"

/* Fails if the layer of `folder`, in a trusted project, may have been made, changed or removed. */
int tamper_check(struct settings *settings, const char *folder, const struct layer *layer,
                 struct error *error);

/* The same for the `.rules` files that were read beside the layer from `source`. */
int tamper_check_rules(struct settings *settings, const struct source *source,
                       const string_list *files, struct error *error);

/* Leaves what later checks need. Call it before a command starts. */
int tamper_record_run(struct settings *settings, bool writes, struct error *error);

/* Accepts the project's layers as they are now. */
int tamper_renew_stamp(struct settings *settings, struct error *error);
