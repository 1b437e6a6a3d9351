/* Starts the command's first process, which confines itself and then executes the program. */
#pragma once

#include "sandbox/linux/launch.h"

struct command {
    pid_t pid;
    pid_t group;    /* the one to join, or 0 to lead a new one */
    int listener;   /* -1 if nothing is trapped */
    int exec_errno; /* if it is not 0, the process has ended already */
};

/* Sets `command` up. Where the bare command would not lead its process group, and so could call
 * setsid, this makes a group for it to join. */
void command_prepare(const struct launch *launch, struct command *command);

struct confinement {
    int floor; /* a Landlock rule set, or -1 */
    unsigned traps;
};

/* `confinement` is NULL for an unconfined command. */
int command_start(const struct launch *launch, const struct confinement *confinement,
                  struct command *command, struct error *error);
