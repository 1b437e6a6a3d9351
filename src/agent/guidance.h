/* AGENTS.md: the user's, and then one for each folder from the project's root down. */
#pragma once

#include "agent/agent.h"

/* Sets agent->guidance and agent->guidance_files. What it leaves out becomes a notice. */
int guidance_read(struct agent *agent, struct error *error);
