/* The protocols in which a model is asked. They do no input or output. */
#pragma once

#include "base/buffer.h"
#include "model/provider.h"
#include "model/request.h"

enum {
    MOST_REPLY_ITEMS = 256
};

struct partial_call {
    long long index;
    struct buffer id, name, arguments;
};

/* A reply on its way in. Zero-initialise all but the listener. */
struct decoder {
    const struct model_listener *listener;
    struct model_reply reply;
    bool complete; /* the reply is whole, although more may follow */
    bool ended;    /* nothing more follows */
    long long retry_after_ms;
    /* The Chat Completions wire sends only pieces. */
    struct buffer text, reasoning;
    struct partial_call *calls;
    size_t call_count;
};

struct wire {
    const char *path;
    bool searches; /* it has the provider's web search */
    /* NULL if memory has run out. */
    json_t *(*encode)(const struct provider *provider, const struct model_request *request);
    int (*decode)(struct decoder *decoder, json_t *event, struct error *error);
    int (*finish)(struct decoder *decoder, struct error *error); /* or NULL */
};

extern const struct wire responses_wire, chat_wire;

/* Takes the data of one event. An error that is worth a retry has the code WAIT_BROKEN. */
int decoder_take(struct decoder *decoder, const struct wire *wire, const char *data, size_t length,
                 struct error *error);

/* After the last event. If it succeeds, decoder->reply is whole. */
int decoder_finish(struct decoder *decoder, const struct wire *wire, struct error *error);

void decoder_free(struct decoder *decoder);

/* Sets the error that a provider's error object or string describes. `status` is that of HTTP, or
 * 0 within a stream. Returns -1. */
int decoder_fail(struct decoder *decoder, const json_t *problem, int status, struct error *error);

/* For the wires. The first takes over `item`. */
int decoder_add(struct decoder *decoder, json_t *item, struct error *error);
void decoder_show(const struct decoder *decoder, const char *piece);
