/* What the reviewer is told, apart from the case in hand. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"
#include "config/settings.h"

void instructions_write(const struct settings *settings, struct buffer *text);

/* The JSON schema of a verdict. */
json_t *instructions_schema(void);
