/* The methods of MCP, in the revisions with a handshake and in the stateless one. */
#pragma once

#include "server/server.h"

void protocol_receive(struct server *server, struct line line);

/* For a line that was too long to read. */
void protocol_refuse(struct server *server, const struct error *error);
