/* The project around the working folder, and the layers that it adds if it is trusted. */
#pragma once

#include "config/settings.h"

#define PROJECT_FOLDER ".codex"

/* Sets settings->project from the layers outside it. */
int project_find(struct settings *settings, struct error *error);

/* The trust_level that decides on the layer of `folder`, in the project; NULL if there is none. */
const struct value *project_trust_of(const struct settings *settings, const char *folder);

int project_read_layers(struct settings *settings, struct error *error);
