/* A server's saved login. docs/mcp.md has the format of its file. */
#pragma once

#include "base/json.h"
#include "config/value.h"
#include "model/http.h"

#include <limits.h>

struct tokens {
    char path[PATH_MAX];
    const struct value *server;
    json_t *record; /* NULL if there is no login */
};

/* A missing file is no error. */
int tokens_load(struct tokens *tokens, const char *state, const struct value *server,
                struct error *error);

void tokens_release(struct tokens *tokens);

/* The value of the Authorization header, or NULL. */
const char *tokens_header(const struct tokens *tokens, struct arena *arena);

bool tokens_are_due(const struct tokens *tokens);

/* Gets another access token: the one that another run has saved, or else by the refresh token. An
 * error with no code means that only a new login will do. */
int tokens_renew(struct tokens *tokens, struct http_client *client, struct error *error);

/* Makes a login of `registration` and the answer to the form `grant`, and saves it. */
int tokens_obtain(struct tokens *tokens, struct http_client *client, json_t *registration,
                  const char *grant, struct error *error);

/* Adds the command to run, with the scopes that a challenge calls for. */
void tokens_advise_login(const struct tokens *tokens, const char *name, const char *challenge,
                         struct error *error);
