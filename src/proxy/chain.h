/* Asks the caller's own proxy for a connection's target. */
#pragma once

#include "proxy/connection.h"

/* Call once the origin is connected to that proxy. It ends in dial_succeed, or refuses. */
enum progress chain_begin(struct connection *connection);

/* Adds a Proxy-Authorization field to the origin's output, if that proxy's URL has a user. */
bool chain_add_credentials(struct connection *connection);
