/* The forms that the client shows to its user. Each is the parameters of elicitation/create. */
#pragma once

#include "agent/audience.h"
#include "server/server.h"

/* The decision table's ruling, with a refusal where this client's user can't be asked. Nothing
 * leaves the sandbox. */
struct ruling question_rule(const struct server *server, struct client client,
                            const struct action *action);

/* Whether to run `subject`, a command or a patch. `detail` may be NULL. */
json_t *question_about_start(const char *subject, const char *folder, const char *reason,
                             const char *detail);

/* Whether to take the step for a block. `command` is NULL for a patch. */
json_t *question_about_block(const json_t *event, const char *command);

/* What the client's result, which may be anything or NULL, says to that form. A form that was
 * dismissed or could not be shown gives CONSENT_STOP. */
enum consent question_read_answer(const json_t *form, const json_t *result);
