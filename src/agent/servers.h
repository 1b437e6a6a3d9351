/* The tools of the MCP servers. */
#pragma once

#include "agent/agent.h"

/* A server that fails is a warning, unless it is required. */
int servers_start(struct agent *agent, struct error *error);

/* Before each request to the model: follows the lists that have changed. */
int servers_update(struct agent *agent, struct error *error);
