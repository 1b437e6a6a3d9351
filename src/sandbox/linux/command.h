/* Starts the command's first process, which confines itself and then executes the program. */
#pragma once

#include "sandbox/linux/launch.h"

struct command {
    pid_t pid;      /* and its process group */
    int listener;   /* -1 if nothing is trapped */
    int exec_errno; /* if it is not 0, the process has ended already */
};

/* `floor` is a Landlock rule set, unless the command is unconfined. */
int command_start(const struct launch *launch, int floor, struct command *command,
                  struct error *error);
