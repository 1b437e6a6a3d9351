/* Makes stile stand in for the command towards the shell: signals, stops and the terminal.
 *
 * The command has a process group of its own. It gets the terminal at once where nothing else in
 * stile's group is likely to need that, and otherwise when it first tries to use it. */
#pragma once

#include "sandbox/linux/observation.h"

struct terminal job_find_terminal(const inherited_list *inherited);

/* Runs until init has ended, and reaps it. `last` is its last message. */
int job_follow(struct run *run, pid_t init, struct message *last, struct error *error);
