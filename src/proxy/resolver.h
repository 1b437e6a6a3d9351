/* The command's name server. It answers from the rules alone, and asks nobody. */
#pragma once

#include "proxy/server.h"

/* Takes over the UDP socket, if it succeeds. */
bool resolver_open(struct server *server, int socket);
