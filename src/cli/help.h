/* --help, from the tables of subcommands and options. */
#pragma once

#include "cli/commands.h"

/* With a NULL `command`, the overview. */
void help_print(FILE *stream, const struct command *command);

/* What follows `stile help` to get that command's. */
const char *help_topic(const struct command *command);
