#include "cli/commands.h"

#include "library/protocol.h"
#include "patch/patch.h"

#include <stdint.h>

#define AGENT_SWITCHES "boundary agent settings --color --ephemeral --ignore-rules --image --trust"

const struct command commands[] = {
    {"", "[PROMPT]", "talk to the agent", AGENT_SWITCHES, 0, 1, false, run_in_second},
    {"resume", "[ID|--last] [PROMPT]", "go on with a saved conversation", AGENT_SWITCHES " --last",
     0, 2, false, run_in_second},
    {"exec", "[resume ID|--last] [PROMPT]", "let the agent do one task, with nobody to ask",
     AGENT_SWITCHES " --last --json --output-last-message --output-schema --skip-git-repo-check", 0,
     3, false, run_in_second},
    {"sandbox", "[--] COMMAND [ARG...]", "run a command inside the boundary",
     "boundary settings --approve-for-me --model --timeout --ask --explain --report --control "
     "--print-profile",
     1, SIZE_MAX, true, run_sandbox},
    {"mcp-server", "", "give any agent the sandbox as a tool",
     "boundary settings --ask-for-approval --ignore-rules", 0, 0, false, run_in_second},
    {"check", "read|write|connect TARGET", "say whether a command could, and what would let it",
     "boundary settings --json", 2, 2, false, run_check},
    {"config explain", "[KEY]", "show each setting, its origin, and the boundary",
     "boundary agent settings --json", 0, 1, false, run_config_explain},
    {"config keys", "", "list the configuration's keys", "", 0, 0, false, run_config_keys},
    {"cache clear", "", "remove this project's layer", "--cd --all", 0, 0, false, run_cache_clear},
    {"cache", "", "list the layers over the tool caches, or clear them", "--cd --json", 0, 0, false,
     run_cache},
    {"doctor", "", "find what is in the way, and prove enforcement",
     "boundary settings --json --summary", 0, 0, false, run_doctor},
    {"trust", "[DIR]", "let a project's .codex folders apply, or not", "--cd --no", 0, 1, false,
     run_trust},
    {"grants", "[revoke WHAT]", "list or revoke the steps saved for this project",
     "--cd --json --all", 0, 2, false, run_grants},
    {"log", "", "show this project's runs, blocks and decisions", "--cd --json --all", 0, 0, false,
     run_log},
    {"mcp list", "", "list the servers, and start none", "settings --json", 0, 0, false,
     run_mcp_list},
    {"mcp get", "NAME", "show one server's settings", "settings --json", 1, 1, false, run_mcp_get},
    {"mcp add", "NAME [-- COMMAND...]", "add a server by its command, or by --url",
     "--url --bearer-token-env-var --env --permissions", 1, SIZE_MAX, false, run_mcp_add},
    {"mcp remove", "NAME", "remove a server, and its login", "", 1, 1, false, run_mcp_remove},
    {"mcp check", "[NAME]", "start the servers, and say how far each gets", "settings --json", 0, 1,
     false, run_in_second},
    {"mcp login", "NAME", "log in to a server with OAuth", "settings --scopes --no-browser", 1, 1,
     false, run_in_second},
    {"mcp logout", "NAME", "forget that login", "settings", 1, 1, false, run_mcp_logout},
    {"mcp", "[list|add|check|...]", "list, add, check and log in to MCP servers", "settings --json",
     0, 0, false, run_mcp_list},
    {"execpolicy check", "-r FILE... COMMAND", "say which command rules match",
     "--rules --pretty --resolve-host-executables", 1, SIZE_MAX, true, run_execpolicy_check},
    {"completion", "bash|zsh|fish", "print the script that completes stile's words", "", 1, 1,
     false, run_completion},
    {CANDIDATES_COMMAND, "WORD...", NULL, "", 1, SIZE_MAX, false, run_candidates},
    {LOOPBACK_COMMAND, "", NULL, "", 0, 0, false, run_make_loopback},
    {PATCH_COMMAND, "< PATCH", NULL, "", 0, 0, false, run_apply_patch},
    {PROBE_COMMAND, "PORT", NULL, "", 1, 1, false, run_probe},
    {0},
};
