/* The variables from which the configuration takes keys, whatever they are called. */
#pragma once

#include "config/settings.h"

/* Whether `variable` (NAME or NAME=VALUE) is sent to a model provider or an MCP server. */
bool credentials_include(const struct settings *settings, const char *variable);
