/* Asks the configured model, with bounded retries. */
#pragma once

#include "base/buffer.h"
#include "model/provider.h"
#include "model/request.h"

struct model_client;

/* The settings have to outlast it. NULL on failure, as when no provider is set up. */
struct model_client *model_client_new(const struct settings *settings, struct waiter waiter,
                                      struct error *error);
void model_client_free(struct model_client *client);

const struct provider *model_provider(const struct model_client *client);

/* What the provider's last response said of its rate limits: a line for each, or "". */
const char *model_limits(const struct model_client *client);

/* Gives a whole reply or none, so that no call of a broken one is run. Release reply->items.
 * An error may have a wait_failure or a model_failure as its code. */
int model_respond(struct model_client *client, const struct model_request *request,
                  struct model_reply *reply, struct error *error);

/* The same for one message of the user, in place of request.items. Appends the answer's text. */
int model_ask(struct model_client *client, struct model_request request, const char *message,
              struct buffer *answer, struct error *error);
