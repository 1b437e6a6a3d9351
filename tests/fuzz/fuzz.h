/* What the fuzz targets share. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, it stays in under NDEBUG. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

/* The input up to its first NUL, in memory of just that size, to be freed. */
static inline char *input_text(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    REQUIRE(text);
    return text;
}
