/* Requests to a server, and answers to its own. For the files of this layer. */
#pragma once

#include "mcp/server.h"

/* It takes over `params`, and waits until the peer's deadline. Returns the result, or NULL with the
 * code of a JSON-RPC error in `*code`, unless that is NULL. */
json_t *request_send(struct mcp_server *server, const char *method, json_t *params, json_t *headers,
                     json_int_t *code, struct error *error);

/* The result for a request that the server makes; NULL if the method is unknown. */
json_t *request_answer(struct mcp_server *server, const char *method, const json_t *params);

/* What `initialize` and each stateless request say of stile. */
json_t *request_capabilities(void);
json_t *request_client(void);

/* Finds the revision and the server's capabilities. */
int handshake(struct mcp_server *server, struct error *error);

/* As request_send, but it borrows `params`, and begins a new session if the server has none. */
json_t *session_request(struct mcp_server *server, const char *method, json_t *params,
                        json_t *headers, struct error *error);

/* Replaces `tools`. */
int catalog_fetch(struct mcp_server *server, struct error *error);
