/* The one table of keys. */
#pragma once

#include "config/value.h"

enum key_type {
    TAKES_STRING = 1 << VALUE_STRING,
    TAKES_INTEGER = 1 << VALUE_INTEGER,
    TAKES_NUMBER = TAKES_INTEGER | 1 << VALUE_FLOAT,
    TAKES_BOOLEAN = 1 << VALUE_BOOLEAN,
    TAKES_TABLE = 1 << VALUE_TABLE,
    TAKES_LIST = 1 << VALUE_ARRAY, /* an array, whose items have the other types named */
};

struct key {
    const char *names; /* words; NULL ends a list of keys */
    unsigned types;
    const char *summary;
    const char *choices;       /* words: the strings that it takes, if not all */
    const struct key *members; /* of its table */
};

#define SANDBOX_MODES "read-only workspace-write danger-full-access"

/* In the order of SANDBOX_MODES. */
enum sandbox_mode {
    MODE_READ_ONLY,
    MODE_WORKSPACE_WRITE,
    MODE_FULL_ACCESS,
};

extern const struct key config_keys[];
