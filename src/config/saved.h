/* Saved grants. Each acts as its step's key in stile.toml would: --allow-read as allow_read. */
#pragma once

#include "config/keys.h"
#include "config/settings.h"

/* Adds the project's grants to settings->root, once. `base` is the mode that the run starts from:
 * what was allowed in workspace-write does not apply in read-only. */
int saved_grants_apply(struct settings *settings, enum sandbox_mode base, struct error *error);

/* Saves the flags of a step, whose paths are canonical, for later runs of the project. */
int saved_grants_add(const struct settings *settings, enum sandbox_mode base,
                     const string_list *flags, struct error *error);
