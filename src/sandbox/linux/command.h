/* Starts the command's first process, which confines itself and then executes the program. */
#pragma once

#include "sandbox/linux/launch.h"

struct command {
    pid_t pid;      /* and its process group */
    int listener;   /* -1 if nothing is trapped */
    int exec_errno; /* if it is not 0, the process has ended already */
};

struct confinement {
    int floor; /* a Landlock rule set */
    unsigned traps;
};

/* `confinement` is NULL for an unconfined command. */
int command_start(const struct launch *launch, const struct confinement *confinement,
                  struct command *command, struct error *error);
