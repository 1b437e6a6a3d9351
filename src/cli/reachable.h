/* The rules of the network, as `config explain` and `doctor` show them. */
#pragma once

#include "cli/json.h"
#include "config/boundary.h"

/* [{access, target, origin}], where access is connect, block, only, port or publish. */
json_t *explain_reach(const struct policy *policy);
