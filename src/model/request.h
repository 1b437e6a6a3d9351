/* One request to a model, and its reply. */
#pragma once

#include "model/usage.h"
#include "model/waiter.h"

/* Further codes of an error, beside those of a wait. */
enum model_failure {
    MODEL_OVERFLOW = WAIT_BROKEN + 1, /* the conversation is too long for the model */
};

/* For live display. Any of the functions may be NULL. */
struct model_listener {
    void (*text)(void *context, const char *piece);
    /* What has been streamed is void, and the request is made again. */
    void (*retry)(void *context, const char *message);
    void *context;
};

/* All but the first two may be zero. */
struct model_request {
    const char *instructions;
    json_t *items;          /* see items.h */
    json_t *tools;          /* an array of {name, description, parameters} */
    const char *web_search; /* a value of the key web_search */
    json_t *schema;         /* for the answer */
    bool strict;            /* the provider is to enforce the schema */
    const char *cache_key;
    const char *header;   /* "Name: value" */
    long long timeout_ms; /* for all of it, retries included */
    struct model_listener listener;
};

struct model_reply {
    /* Messages, reasoning, web searches, and calls, each with a call_id of its own. */
    json_t *items;
    struct usage usage;
};
