/* The subcommands of the second executable. */
#pragma once

#include "cli/commands.h"

int run_second_command(struct arena *arena, const struct options *options, struct error *error);

int run_talk(struct arena *arena, const struct options *options, struct error *error);
int run_exec(struct arena *arena, const struct options *options, struct error *error);
int run_mcp_check(struct arena *arena, const struct options *options, struct error *error);
int run_mcp_login(struct arena *arena, const struct options *options, struct error *error);
int run_doctor_with_servers(struct arena *arena, const struct options *options,
                            struct error *error);
