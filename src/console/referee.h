#pragma once

#include "cli/commands.h"

/* Answers the questions of `stile sandbox` with the same arguments; see cli/watch/referee.h. */
command_runner run_referee;
