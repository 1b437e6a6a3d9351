#include "cli/commands.h"

#include <stdint.h>

const struct command commands[] = {
    {"sandbox", "[--] COMMAND [ARG...]", "run a command inside the boundary", 1, SIZE_MAX, true,
     EXIT_NOT_RUN, run_sandbox},
    {0},
};
