/* The sockets on which connections come in. */
#pragma once

#include "proxy/connection.h"
#include "proxy/supply.h"

/* Takes over the listening socket. */
int listeners_add_proxy(struct server *server, int socket);

/* Opens what `reach` needs in a network of the command's own, and is not open yet. */
int listeners_open_missing(struct server *server, const struct reach *reach, struct error *error);

/* Makes sure that, for a moment, connections to the address go to `site`. */
int listeners_divert(struct server *server, const union socket_address *address,
                     const struct site *site);

/* Accepts what is waiting, and closes them all. */
void listeners_close(struct server *server);
