#include "cli/commands.h"

#include <stdint.h>

const struct command commands[] = {
    {"sandbox", "[--] COMMAND [ARG...]", "run a command inside the boundary", "--timeout", 1,
     SIZE_MAX, true, run_sandbox},
    {"check", "read|write|connect TARGET", "say whether a command could, and what would let it",
     "--json", 2, 2, false, run_check},
    {"config explain", "[KEY] [--json]", "show each setting, its origin, and the boundary",
     "--json", 0, 1, false, run_config_explain},
    {"config keys", "", "list the configuration's keys", "", 0, 0, false, run_config_keys},
    {"doctor", "[--summary] [--json]", "find what is in the way, and prove enforcement",
     "--json --summary", 0, 0, false, run_doctor},
    {"trust", "[--no] [DIR]", "let a project's .codex folders apply, or not", "--no", 0, 1, false,
     run_trust},
    {PROBE_COMMAND, "PORT", NULL, "", 1, 1, false, run_probe},
    {0},
};
