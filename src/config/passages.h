/* The settings and remedies for the host's sockets and devices. */
#pragma once

#include "config/remedy.h"

/* Adds what Codex's unix_sockets allow, and fails if a socket is one that they or the requirements
 * forbid. */
int sockets_complete(struct settings *settings, struct boundary *boundary, struct error *error);

bool remedy_for_socket(const struct advisor *advisor, const char *path, struct remedy *remedy);
bool remedy_for_device(const struct advisor *advisor, const char *path, struct remedy *remedy);
