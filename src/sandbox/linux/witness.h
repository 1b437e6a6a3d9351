/* Tells stile which keys signalled the command.
 *
 * While the command has the terminal, Ctrl-C reaches only its process group. The bare command would
 * have shared a group with its script or pipeline, so stile passes the signal on to those. Only a
 * member of the group can tell a key from a command that signals itself. Init can't be that member:
 * it would pin the group's id, and the kernel would wait for ever to end the pid namespace. */
#pragma once

#include <sys/types.h>

/* Forks a process into `group` that sends MESSAGE_KEY. Returns its pid, or -1. */
pid_t witness_start(pid_t group, int channel);

/* Waits until it has reported all that it saw. */
void witness_finish(pid_t witness);
