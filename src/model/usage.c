#include "model/usage.h"

#include <stdio.h>

static long long count_at(const json_t *object, const char *key)
{
    long long count = json_integer_value(json_object_get(object, key));
    return count > 0 && count < 1LL << 32 ? count : 0;
}

static long long detail_at(const json_t *object, const char *count, const char *key)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%s_details", count);
    return count_at(json_object_get(object, name), key);
}

struct usage usage_read(const json_t *object, const char *input, const char *output)
{
    return (struct usage){count_at(object, input), detail_at(object, input, "cached_tokens"),
                          count_at(object, output), detail_at(object, output, "reasoning_tokens")};
}

json_t *usage_write(const struct usage *usage)
{
    return json_pack("{sI s{sI} sI s{sI}}", "input_tokens", usage->input, "input_tokens_details",
                     "cached_tokens", usage->cached, "output_tokens", usage->output,
                     "output_tokens_details", "reasoning_tokens", usage->reasoning);
}

void usage_add(struct usage *sum, const struct usage *more)
{
    sum->input += more->input;
    sum->cached += more->cached;
    sum->output += more->output;
    sum->reasoning += more->reasoning;
}
