#include "cli/option_table.h"

#include "base/words.h"

#include <string.h>

#define FIELD(name) offsetof(struct options, name)

const struct option option_table[] = {
    {"-s --sandbox", "MODE", OPTION_TEXT, GROUP_BOUNDARY, FIELD(request.mode),
     "read-only, workspace-write or danger-full-access"},
    {"--add-dir", "DIR", OPTION_LIST, GROUP_BOUNDARY, FIELD(request.add_dirs),
     "one more workspace root"},
    {"--allow-write", "PATH", OPTION_LIST, GROUP_BOUNDARY, FIELD(request.allow_write),
     "write one file or folder, in any mode"},
    {"--allow-git", NULL, OPTION_SWITCH, GROUP_BOUNDARY, FIELD(request.allow_git),
     "let git commit and merge, but not change hooks"},
    {"--allow-read", "PATH", OPTION_LIST, GROUP_BOUNDARY, FIELD(request.allow_read),
     "show a hidden key or credential file"},
    {"--allow-env", "NAME", OPTION_LIST, GROUP_BOUNDARY, FIELD(request.allow_env),
     "pass on a variable that looks like a secret"},
    {"--allow-socket", "PATH", OPTION_LIST, GROUP_BOUNDARY, FIELD(request.allow_socket),
     "connect to a unix socket of the host's"},
    {"--allow-device", "PATH", OPTION_LIST, GROUP_BOUNDARY, FIELD(request.allow_device),
     "use a device, such as a GPU"},
    {"--allow-domain", "PATTERN", OPTION_LIST, GROUP_BOUNDARY, FIELD(request.allow_domains),
     "reach example.com, *.example.com or an address"},
    {"--allow-port", "N", OPTION_LIST, GROUP_BOUNDARY, FIELD(request.allow_ports),
     "reach a service on the host's loopback"},
    {"--publish", "N", OPTION_LIST, GROUP_BOUNDARY, FIELD(request.publish),
     "show the command's server on the host's loopback"},
    {"-P --permissions", "NAME", OPTION_TEXT, GROUP_BOUNDARY, FIELD(request.permissions),
     "use this permission profile"},
    {"--level", "LEVEL", OPTION_TEXT, GROUP_BOUNDARY, FIELD(request.level),
     "full, gate or walls, in place of the strongest"},
    {"--yolo", NULL, OPTION_SWITCH, GROUP_BOUNDARY, FIELD(request.bypass),
     "run with no sandbox at all"},
    {"--dangerously-bypass-approvals-and-sandbox", NULL, OPTION_SWITCH, GROUP_BOUNDARY,
     FIELD(request.bypass), "the same"},

    {"-a --ask-for-approval", "POLICY", OPTION_TEXT, GROUP_AGENT, FIELD(request.approvals),
     "on-request or never"},
    {"--approve-for-me", NULL, OPTION_SWITCH, GROUP_AGENT, FIELD(request.approve_for_me),
     "let a model answer what would be asked"},
    {"-m --model", "NAME", OPTION_TEXT, GROUP_AGENT, FIELD(request.model), "the model to use"},
    {"--oss", NULL, OPTION_SWITCH, GROUP_AGENT, FIELD(request.oss),
     "use a model server on this machine"},
    {"--local-provider", "NAME", OPTION_TEXT, GROUP_AGENT, FIELD(request.local_provider),
     "which one: ollama or lmstudio"},
    {"--search", NULL, OPTION_SWITCH, GROUP_AGENT, FIELD(request.search),
     "let the provider search the web"},

    {"-C --cd", "DIR", OPTION_TEXT, GROUP_SETTINGS, FIELD(request.folder), "work in this folder"},
    {"-c --config", "KEY=VALUE", OPTION_LIST, GROUP_SETTINGS, FIELD(request.overrides),
     "set a configuration key"},
    {"-p --profile", "NAME", OPTION_TEXT, GROUP_SETTINGS, FIELD(request.profile),
     "also read ~/.codex/NAME.config.toml"},
    {"--enable", "FEATURE", OPTION_LIST, GROUP_SETTINGS, FIELD(request.enable),
     "turn a feature on"},
    {"--disable", "FEATURE", OPTION_LIST, GROUP_SETTINGS, FIELD(request.disable),
     "turn a feature off"},
    {"--strict-config", NULL, OPTION_SWITCH, GROUP_SETTINGS, FIELD(request.strict),
     "fail on any unknown key"},
    {"--ignore-user-config", NULL, OPTION_SWITCH, GROUP_SETTINGS, FIELD(request.ignore_user_config),
     "don't read your own configuration"},

    {"--timeout", "TIME", OPTION_DURATION, GROUP_OWN, FIELD(timeout_ms),
     "end the command after 30, 1.5s, 10m or 2h; exit 124"},
    {"--ask", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(ask),
     "ask for a step when the command is blocked"},
    {"--explain", "WHEN", OPTION_TEXT, GROUP_OWN, FIELD(explain),
     "name the step for a block: auto, always or never"},
    {"--report", "FILE", OPTION_TEXT, GROUP_OWN, FIELD(report), "write the blocks as JSON lines"},
    {"--print-profile", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(print_profile),
     "show the Seatbelt profile of macOS, and run nothing"},
    {"--control", "FD", OPTION_TEXT, GROUP_OWN, FIELD(control), NULL},
    {"--json", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(json), "print JSON"},
    {"--summary", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(summary), "leave out the details"},
    {"--all", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(all), "for every project"},
    {"--no", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(no), "mark it untrusted"},
    {"--last", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(last),
     "resume this folder's latest conversation"},
    {"-i --image", "FILE", OPTION_LIST, GROUP_OWN, FIELD(images),
     "attach an image to the first prompt"},
    {"-o --output-last-message", "FILE", OPTION_TEXT, GROUP_OWN, FIELD(last_message_file),
     "also write the answer here"},
    {"--output-schema", "FILE", OPTION_TEXT, GROUP_OWN, FIELD(schema_file),
     "a JSON schema for the answer"},
    {"--skip-git-repo-check", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(skip_git_check),
     "work outside a git work tree too"},
    {"--ephemeral", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(ephemeral),
     "don't save the conversation"},
    {"--ignore-rules", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(ignore_rules),
     "leave out your and the project's command rules"},
    {"--trust", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(trust), "record that you trust this project"},
    {"--color", "WHEN", OPTION_TEXT, GROUP_OWN, FIELD(color), "auto, always or never"},
    {"--url", "URL", OPTION_TEXT, GROUP_OWN, FIELD(mcp.url), "a server on streamable HTTP"},
    {"--bearer-token-env-var", "NAME", OPTION_TEXT, GROUP_OWN, FIELD(mcp.token_variable),
     "the variable that has its token"},
    {"--env", "NAME=VALUE", OPTION_LIST, GROUP_OWN, FIELD(mcp.variables),
     "set a variable for its command"},
    {"--scopes", "A,B", OPTION_TEXT, GROUP_OWN, FIELD(mcp.scopes), "the scopes to ask for"},
    {"--no-browser", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(mcp.no_browser),
     "only print the page's address"},
    {"-r --rules", "FILE", OPTION_LIST, GROUP_OWN, FIELD(rule_files), "a file to check against"},
    {"--pretty", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(pretty), "indent the result"},
    {"--resolve-host-executables", NULL, OPTION_SWITCH, GROUP_OWN, FIELD(resolve_executables),
     "let /bin/rm match rules on rm"},

    {"-h --help", NULL, OPTION_SWITCH, GROUP_UNLISTED, FIELD(help), NULL},
    {"-V --version", NULL, OPTION_SWITCH, GROUP_UNLISTED, FIELD(version), NULL},
    {"--include-managed-config", NULL, OPTION_SWITCH, GROUP_UNLISTED, FIELD(ignored), NULL},
    {"--full-auto", NULL, OPTION_SWITCH, GROUP_UNLISTED, FIELD(full_auto), NULL},
    /* These are libstile's. */
    {"--no-user-config", NULL, OPTION_SWITCH, GROUP_UNLISTED, FIELD(request.no_user_config), NULL},
    {"--for-server", NULL, OPTION_SWITCH, GROUP_UNLISTED, FIELD(request.for_server), NULL},
    {"--leave-sandbox", NULL, OPTION_SWITCH, GROUP_UNLISTED, FIELD(request.leave_sandbox), NULL},
    {"--start-in", "DIR", OPTION_TEXT, GROUP_UNLISTED, FIELD(request.start), NULL},
    {"--hosted-by", "PID", OPTION_TEXT, GROUP_UNLISTED, FIELD(hosting.host), NULL},
    {"--take-terminal", NULL, OPTION_SWITCH, GROUP_UNLISTED, FIELD(hosting.takes_terminal), NULL},
    {"--shared-loopback", NULL, OPTION_SWITCH, GROUP_UNLISTED, FIELD(hosting.shares_loopback),
     NULL},
    {"--rehearse", NULL, OPTION_SWITCH, GROUP_UNLISTED, FIELD(hosting.rehearses), NULL},
    {0},
};

const char *option_name(const struct option *option)
{
    const char *space = strchr(option->names, ' ');
    return space ? space + 1 : option->names;
}

bool option_belongs_to(const struct option *option, const struct command *command)
{
    char group[WORD_SIZE];
    return words_contain(command->switches, option_name(option)) ||
           words_contain(command->switches, words_at(GROUP_NAMES, option->group, group));
}
