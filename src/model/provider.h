/* Which model is asked, where, and with which key. */
#pragma once

#include "config/settings.h"

struct provider {
    const char *id, *model;
    const struct wire *wire;
    const char *url;              /* of the wire's endpoint. Its query may hold a key. */
    string_list headers;          /* so may these */
    const char *reasoning_effort; /* or NULL */
    unsigned request_retries, stream_retries;
    long long idle_timeout_ms;
};

/* It lasts as long as the settings. With none set up, the error says how to do that. */
int provider_choose(const struct settings *settings, struct provider *provider,
                    struct error *error);
