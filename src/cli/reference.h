/* The table of keys as Markdown: the reference in docs/configuration.md. */
#pragma once

#include <stdio.h>

void reference_print(FILE *stream);
