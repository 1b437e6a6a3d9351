/* Carries out a ruling of the decision table, with whoever answers. */
#pragma once

#include "agent/agent.h"

/* Returns CONSENT_ONCE or more if the action may go ahead. Otherwise it returns CONSENT_NO, and
 * `refusal` says why, for the model. The ruling supplies the question's reason. */
enum consent consent_seek(struct agent *agent, const struct ruling *ruling,
                          struct question question, struct error *refusal);
