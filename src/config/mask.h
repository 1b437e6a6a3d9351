/* Keeps secrets out of what stile prints about its configuration. */
#pragma once

#include "config/value.h"

#define MASK "***"

/* What may be shown of a string value. NULL when memory has run out. */
const char *mask_string(struct arena *arena, const struct value *value);
