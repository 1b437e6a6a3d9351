#include "console/commands.h"

#include "console/referee.h"
#include "server/server.h"

#include <string.h>

/* Each has a row in cli/commands.c too, whose function is run_in_second. */
static const struct {
    const char *name;
    command_runner *run;
} second_commands[] = {
    {"sandbox", run_referee},
    {"", run_talk},
    {"resume", run_talk},
    {"exec", run_exec},
    {"mcp check", run_mcp_check},
    {"mcp login", run_mcp_login},
    {"doctor", run_doctor_with_servers},
    {"mcp-server", run_mcp_server},
};

int run_second_command(struct arena *arena, const struct options *options, struct error *error)
{
    ARRAY_EACH (command, second_commands)
        if (strcmp(command->name, options->command->name) == 0)
            return command->run(arena, options, error);
    return error_set(error, "this build lacks the subcommand \"%s\"", options->command->name);
}
