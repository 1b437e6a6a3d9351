/* What the model is told about its job and its sandbox. */
#pragma once

#include "agent/agent.h"

/* They follow the current confinement. */
void briefing_write(const struct agent *agent, struct buffer *text);

extern const char interruption_note[];
