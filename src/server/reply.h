/* What the server sends. These take over their JSON, but borrow `id`, and never wait. */
#pragma once

#include "server/server.h"

void send_message(struct server *server, json_t *message);

void reply_result(struct server *server, struct client client, json_t *id, json_t *result);

void reply_error(struct server *server, json_t *id, enum rpc_code code, const char *text);

/* The result of a tool that did nothing. */
void reply_refusal(struct server *server, struct client client, json_t *id, const char *text);

/* The result of a tool. `data` may be NULL. */
json_t *tool_result(const char *text, json_t *data, bool failed);

json_t *server_identity(void);
