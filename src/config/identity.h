/* What the requirements ask of an MCP server's command or address. */
#pragma once

#include "config/value.h"

int identity_check(const struct value *identity, struct error *error);

/* For an identity that has passed the check. */
bool identity_matches(const struct value *identity, const struct value *server);
