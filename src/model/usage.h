/* Counts of tokens. */
#pragma once

#include "base/json.h"

struct usage {
    long long input, cached, output, reasoning;
};

/* From a provider's object, whose two counts have these names, and their details "NAME_details". */
struct usage usage_read(const json_t *object, const char *input, const char *output);

/* In the form of the Responses wire. */
json_t *usage_write(const struct usage *usage);

void usage_add(struct usage *sum, const struct usage *more);
