/* Between JSON and text that may not be valid. */
#pragma once

#include "base/json.h"

/* Reads JSON as other programs write it. A byte order mark is skipped, and U+FFFD stands for
 * invalid UTF-8, half a surrogate pair and NUL. An integer past 64 bits becomes a real. `problem`
 * may be NULL. */
json_t *lenient_parse(const char *text, size_t length, json_error_t *problem);

/* A string, repaired in the same way. */
json_t *lenient_string(const char *text);
