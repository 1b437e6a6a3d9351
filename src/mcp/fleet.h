/* Several servers, which start and stop side by side. */
#pragma once

#include "mcp/server.h"

struct fleet {
    struct mcp_server *items;
    size_t count;
};

/* Opens every enabled server, or just `only` if that is not NULL. One that fails is no error here:
 * it has its `failure`. libstile has to know its executable. fleet_close has to follow either way.
 */
int fleet_open(struct fleet *fleet, const struct settings *settings, const struct value *only,
               struct waiter waiter, struct error *error);

void fleet_close(struct fleet *fleet);
