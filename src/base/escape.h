/* Makes untrusted text safe to show on a terminal. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Writes `text` with control characters, direction overrides and invalid UTF-8 spelled out. */
void escape_print(FILE *stream, const char *text);

/* Whether escape_print would spell anything out. */
bool escape_is_needed(const char *text);
