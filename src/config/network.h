/* Decides whether a command has the host's network, none of it, or a part. */
#pragma once

#include "config/boundary.h"

/* Sets the boundary's network_cause and network_bar, and its policy's network and reach. */
int network_decide(struct settings *settings, struct boundary *boundary, struct error *error);

/* Checks the patterns of one network table. */
int network_check_domains(const struct value *table, struct error *error);

/* "on", "off" or "filtered". */
const char *network_state(const struct policy *policy);
