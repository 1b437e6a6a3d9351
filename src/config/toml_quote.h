#pragma once

#include "base/arena.h"

/* A TOML string, in its quotes. NULL if memory has run out. */
const char *toml_quote(struct arena *arena, const char *text);
