/* Reads the reviewer's answer. */
#pragma once

#include "base/arena.h"

#define RISK_LEVELS "low medium high critical"

enum {
    VERDICT_SIZE_LIMIT = 64 * 1024
};

struct verdict {
    bool allows; /* never at critical risk */
    const char *rationale;
};

/* The JSON object may stand in prose or a fence. An answer that can be read two ways is an error.
 */
int verdict_parse(struct arena *arena, const char *text, struct verdict *verdict,
                  struct error *error);
