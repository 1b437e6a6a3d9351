/* Records the user's decision on a project. */
#pragma once

#include "config/settings.h"

/* Sets the trust_level of settings->project in the user's file. On trusting, it also renews the
 * stamp, which then lists the project's configuration files that this accepts. */
int trust_record(struct settings *settings, bool trusted, struct error *error);
