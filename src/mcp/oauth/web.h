/* The URLs, forms and JSON documents that OAuth is made of. Texts are NULL if memory has run out.
 */
#pragma once

#include "base/json.h"
#include "model/http.h"

struct address {
    const char *origin; /* in lower case, with no default port */
    const char *path;   /* with no slash at its end */
    unsigned port;
    bool is_secure, is_loopback;
};

int address_parse(struct arena *arena, const char *url, struct address *address,
                  struct error *error);

/* Appends name=value, unless the value is NULL or empty. */
void form_add(struct buffer *form, const char *name, const char *value);

/* Returns the response's object, which is empty if the body is none, and sets `*status`. NULL if
 * there was no response. */
json_t *web_fetch(struct http_client *client, struct http_request request, int *status,
                  struct error *error);

/* Sets an error from the members `error` and `error_description`. Returns -1. */
int web_refusal(const json_t *answer, const char *what, int status, struct error *error);

/* A parameter of the Bearer challenge in a WWW-Authenticate header, or "". */
const char *challenge_parameter(struct arena *arena, const char *header, const char *name);

/* Appends those of the scopes, parted by spaces or commas, that are not there yet. */
void scopes_add(struct buffer *scopes, const char *more);
