#include "cli/commands.h"

#include "library/protocol.h"
#include "patch/patch.h"

#include <stdint.h>

#define AGENT_SWITCHES "--color --ephemeral --ignore-rules --image --trust"

const struct command commands[] = {
    {"", "[PROMPT]", "talk to the agent", AGENT_SWITCHES, 0, 1, false, run_in_second},
    {"resume", "[ID|--last] [PROMPT]", "go on with a saved conversation", AGENT_SWITCHES " --last",
     0, 2, false, run_in_second},
    {"exec", "[resume ID|--last] [PROMPT]", "let the agent do one task, with nobody to ask",
     AGENT_SWITCHES " --last --json -o --output-schema --skip-git-repo-check", 0, 3, false,
     run_in_second},
    {"sandbox", "[--] COMMAND [ARG...]", "run a command inside the boundary",
     "--timeout --ask --explain --report --control", 1, SIZE_MAX, true, run_sandbox},
    {"mcp-server", "", "give any agent the sandbox as a tool", "--ignore-rules", 0, 0, false,
     run_in_second},
    {"check", "read|write|connect TARGET", "say whether a command could, and what would let it",
     "--json", 2, 2, false, run_check},
    {"config explain", "[KEY] [--json]", "show each setting, its origin, and the boundary",
     "--json", 0, 1, false, run_config_explain},
    {"config keys", "", "list the configuration's keys", "", 0, 0, false, run_config_keys},
    {"cache clear", "[--all]", NULL, "--all", 0, 0, false, run_cache_clear},
    {"cache", "[clear [--all]]", "list the layers over the tool caches, or clear them", "--json", 0,
     0, false, run_cache},
    {"doctor", "[--summary] [--json]", "find what is in the way, and prove enforcement",
     "--json --summary", 0, 0, false, run_doctor},
    {"trust", "[--no] [DIR]", "let a project's .codex folders apply, or not", "--no", 0, 1, false,
     run_trust},
    {"grants", "[--all] [revoke WHAT]", "list or revoke the steps saved for this project",
     "--json --all", 0, 2, false, run_grants},
    {"log", "[--all] [--json]", "show this project's runs, blocks and decisions", "--json --all", 0,
     0, false, run_log},
    {"execpolicy check", "-r FILE... COMMAND", "say which command rules match",
     "--rules --pretty --resolve-host-executables", 1, SIZE_MAX, true, run_execpolicy_check},
    {LOOPBACK_COMMAND, "", NULL, "", 0, 0, false, run_make_loopback},
    {PATCH_COMMAND, "< PATCH", NULL, "", 0, 0, false, run_apply_patch},
    {PROBE_COMMAND, "PORT", NULL, "", 1, 1, false, run_probe},
    {0},
};
