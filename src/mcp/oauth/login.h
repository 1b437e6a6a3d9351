/* OAuth's authorization code flow, with PKCE. */
#pragma once

#include "config/settings.h"
#include "model/waiter.h"

struct login_request {
    const struct settings *settings;
    const struct value *server;
    const char *scopes; /* in place of the configured ones, or NULL */
    /* Sends the user to the page. */
    void (*present)(const void *context, const char *url);
    const void *context;
    int paste_fd; /* see callback_await; or -1 */
    struct waiter waiter;
};

/* An earlier login stays until the new one is complete. */
int oauth_login(const struct login_request *request, struct error *error);
