/* Keeps a sandboxed command from choosing what an unconfined server runs. */
#pragma once

#include "config/settings.h"

/* Fails if the program, or a script among the arguments, has changed since a command could first
 * write it. It can't see what these load in turn. `argv` ends in NULL. */
int planted_refuse(const struct settings *settings, const char *folder, const char *const *argv,
                   struct error *error);
