/* Whoever follows a conversation, and answers its questions. */
#pragma once

#include "base/json.h"
#include "model/waiter.h"

/* Its texts quote the model and its commands, so escape them. All but the first two may be NULL. */
struct question {
    const char *title;   /* "Run this command?" */
    const char *subject; /* the command, or the flags; it may have several lines */
    const char *reason;  /* why it is asked, as a clause */
    const char *detail;
    const char *justification; /* the model's */
    /* What each kind of yes comes to. The last two are offered only if they are set. */
    const char *once, *for_conversation, *always;
    const json_t *action; /* for auto-review: see review_request */
};

enum consent {
    CONSENT_STOP, /* no, and end the turn */
    CONSENT_NO,
    CONSENT_ONCE,
    CONSENT_CONVERSATION,
    CONSENT_ALWAYS,
};

struct audience {
    /* One of the events of `stile exec --json`. */
    void (*event)(void *context, const json_t *event);
    /* A piece of the message whose item is yet to come; or NULL. */
    void (*text)(void *context, const char *piece);
    /* NULL if there is nobody to ask. */
    enum consent (*ask)(void *context, const struct question *question);
    /* As for a waiter. Once it is false, it has to stay so until the turn is over. */
    bool (*tick)(void *context);
    void *context;
    /* The result for an MCP server's elicitation/create, or NULL to decline. It may be NULL. */
    json_t *(*fill)(void *context, const char *server, const json_t *params);
};
