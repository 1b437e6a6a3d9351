/* The process between stile and the command: pid 1 of the new namespaces, if there are any. It
 * builds the sandbox and holds the broker, and all inside ends with it. */
#pragma once

#include "sandbox/linux/launch.h"

/* For a confined command, the resolved policy arrives on `handover` once the user ids are mapped.
 * Its last message is MESSAGE_ENDED, MESSAGE_NOT_RUN or MESSAGE_FAILED. */
_Noreturn void init_run(struct launch *launch, int channel, int handover);
