/* Keeps a conversation within the model's window, by putting a summary in the place of its past. */
#pragma once

#include "agent/agent.h"

enum {
    BYTES_PER_TOKEN = 4
};

/* In tokens. The first is the provider's count where there is one, and else an estimate. */
long long compaction_used(const struct agent *agent);
long long compaction_window(const struct agent *agent);

/* Whether there is anything that a summary does not stand for already. */
bool compaction_can_help(const struct agent *agent);
bool compaction_is_due(const struct agent *agent);

/* After a failure the conversation is as it was. */
int compaction_run(struct agent *agent, struct error *error);
