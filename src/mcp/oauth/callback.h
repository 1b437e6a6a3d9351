/* The page on the loopback that the browser comes back to. */
#pragma once

#include "base/json.h"
#include "model/waiter.h"

struct callback;

/* `*port` is 0 for any, and becomes the one in use. It keeps `state`. NULL on failure. */
struct callback *callback_open(const char *host, unsigned *port, const char *state,
                               struct error *error);

/* The parameters of the first visit that has the state, as an object; NULL on failure. A line on
 * `paste_fd` counts as a visit, for a browser on another machine. */
json_t *callback_await(struct callback *callback, int paste_fd, const struct waiter *waiter,
                       struct error *error);

void callback_close(struct callback **callback);
