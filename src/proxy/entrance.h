/* How the command's connections get to the proxy, which each system arranges in its own way. */
#pragma once

#include "proxy/server.h"

/* A type of unix socket that keeps messages apart. */
extern const int mailbox_type;

/* Returns once the process that starts the command exists, and has the caller's limits. */
bool entrance_await(const struct server *server);

bool entrance_open(struct server *server);

/* Opens what the wider reach needs besides. */
int entrance_widen(struct server *server, const struct reach *wider, struct error *error);

/* Call it after listeners_close. */
void entrance_close(struct server *server);
