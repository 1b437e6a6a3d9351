/* The process between stile and the command: pid 1 of the new namespaces, or for an unconfined
 * command a subreaper. It builds the sandbox, holds the broker, and outlives all inside. */
#pragma once

#include "sandbox/linux/launch.h"

/* Its last message is MESSAGE_ENDED, MESSAGE_NOT_RUN or MESSAGE_FAILED. */
_Noreturn void init_run(struct launch *launch, int channel);
