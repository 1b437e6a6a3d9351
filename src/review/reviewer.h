/* Auto-review: a model answers, in the user's place, what would have been asked. */
#pragma once

#include "config/settings.h"

#include <jansson.h>

struct model_client;

/* One for each conversation. */
struct reviewer;

/* It keeps both pointers. NULL if memory has run out. */
struct reviewer *reviewer_new(const struct settings *settings, struct model_client *client);
void reviewer_free(struct reviewer *reviewer);

/* Only the first can authorize anything. */
enum evidence_kind {
    EVIDENCE_USER,     /* what the user typed */
    EVIDENCE_DOCUMENT, /* what came with that, but others can write: AGENTS.md, or piped input */
    EVIDENCE_ASSISTANT,
    EVIDENCE_CALL, /* a tool's name and arguments */
    EVIDENCE_RESULT,
};

/* Adds to the transcript, of which it keeps a bounded copy. Call it even while the user answers,
 * since that can change. */
void reviewer_note(struct reviewer *reviewer, enum evidence_kind kind, const char *text);

/* Starts the count of denials again. */
void reviewer_begin_turn(struct reviewer *reviewer);

struct review_request {
    /* An object with all that makes it this action, such as tool, command, cwd and the permissions
     * that it asks for. A retry is the same action only if this is equal, so leave out call ids. */
    const json_t *action;
    const char *summary;       /* the same in one line, for /approve */
    const char *reason;        /* why it is asked about */
    const char *justification; /* the model's, or NULL */
};

enum review_outcome {
    REVIEW_ALLOWED,
    REVIEW_DENIED,
    REVIEW_FAILED, /* no verdict: a time-out, an outage or an unparsable answer. It refuses too. */
};

/* Its texts last until the next review. Escape them. */
struct review {
    enum review_outcome outcome;
    const char *rationale; /* for the user */
    const char *advice;    /* for the model, when it is refused: the rationale, and what to do */
    bool ends_turn;        /* too many denials */
};

/* Blocks until there is an answer, or the time is up. */
struct review reviewer_review(struct reviewer *reviewer, const struct review_request *request);

struct denial {
    const char *summary, *rationale;
};

/* The recent denials, the newest at 0; false past the last. They last until the next review. */
bool reviewer_denial(const struct reviewer *reviewer, size_t index, struct denial *denial);

/* For /approve: the next review of exactly that action passes, once, until the end of the next
 * turn. Returns what to tell the
 * model, which lasts until the next review; NULL if there is no such denial. */
const char *reviewer_approve(struct reviewer *reviewer, size_t index);
