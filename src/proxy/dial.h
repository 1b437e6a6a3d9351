/* Judges a connection's target, and connects to it.
 *
 * A name is resolved only once it is allowed, and the address that was judged is the one dialled.
 */
#pragma once

#include "proxy/connection.h"

/* Goes on to `then` once the origin is connected, or refuses the client. */
enum progress dial_target(struct connection *connection, connection_step *then);

/* The last step of that, for the way through another proxy. */
enum progress dial_succeed(struct connection *connection);

/* The connections that hold the ticket are judged again. */
void dial_release(struct server *server, unsigned ticket);

/* For `struct lookups`, with the server. */
void dial_note_lookups(void *argument);
