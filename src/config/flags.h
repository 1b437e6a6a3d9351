/* The layers that the command line makes. */
#pragma once

#include "config/settings.h"

int flags_add_layers(struct settings *settings, struct error *error);
