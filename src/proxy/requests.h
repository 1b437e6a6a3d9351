/* What a client asks for: HTTP requests, tunnels, and SOCKS. */
#pragma once

#include "proxy/connection.h"

/* The first step on the proxy's own port. */
enum progress requests_greet(struct connection *connection);

/* The first step in a tunnel whose origin is connected. */
enum progress requests_open_tunnel(struct connection *connection);
