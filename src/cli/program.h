/* What both executables do from start to end. */
#pragma once

#include "cli/commands.h"

/* Parses the arguments and runs the subcommand, or `instead` if that is not NULL. */
int program_run(int argc, char **argv, command_runner *instead);
