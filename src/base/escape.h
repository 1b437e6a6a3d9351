/* Makes untrusted text safe to show on a terminal. */
#pragma once

#include <stdio.h>

/* Writes `text` with control characters, direction overrides and invalid UTF-8 spelled out. */
void escape_print(FILE *stream, const char *text);
