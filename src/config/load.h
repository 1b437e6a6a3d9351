/* From flags and files to settings. */
#pragma once

#include "config/settings.h"

/* On failure too, `settings` holds the layers that were reached and the stage. */
int settings_load(struct arena *arena, const struct request *request, struct settings *settings,
                  struct error *error);

/* Stops once the project and its trust are known, without reading its files. */
int settings_find_project(struct arena *arena, const struct request *request,
                          struct settings *settings, struct error *error);
