/* Passes one HTTP request on to the origin, and follows its body to the end. */
#pragma once

#include "proxy/connection.h"
#include "proxy/http.h"

/* `request` is at the start of the client's input. Goes on to `then`, unless the origin agrees to
 * an upgrade. */
enum progress forward_request(struct connection *connection, const struct http_request *request,
                              connection_step *then);
