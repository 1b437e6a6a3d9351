/* stile's own tools, as the model sees them. Their names and arguments are Codex's, which models
 * have been trained on. */
#include "agent/parameters.h"
#include "agent/tools.h"

const char patch_description[] =
    "Adds, changes, moves and deletes files: all of the patch, or none of it. Paths start at the "
    "working folder. There are no line numbers, so give each change about three unchanged lines "
    "on either side, each after one space. For example:\n"
    "*** Begin Patch\n"
    "*** Add File: notes.txt\n"
    "+each line after a plus\n"
    "*** Update File: src/sum.py\n"
    "*** Move to: src/total.py\n"
    "@@ def total(items):\n"
    "     result = 0\n"
    "-    for item in items[1:]:\n"
    "+    for item in items:\n"
    "*** Delete File: old.txt\n"
    "*** End Patch";

static json_t *permissions(void)
{
    json_t *files =
        json_pack("{so so}", "read", parameter_strings("Absolute paths that are hidden now."),
                  "write", parameter_strings("Absolute paths."));
    json_t *network =
        json_pack("{so}", "enabled", parameter_scalar("boolean", "All of it. Prefer a flag."));
    return parameter_object(
        json_pack("{so so so}", "flags",
                  parameter_strings("The flags from a Sandbox: line, one word to an item, such as "
                                    "[\"--allow-domain\", \"pypi.org\"]."),
                  "file_system", parameter_object(files, NULL), "network",
                  parameter_object(network, NULL)),
        NULL);
}

static json_t *output_limit(void)
{
    return parameter_scalar("number",
                            "At most 10000, the default. The middle of longer output is left out.");
}

static json_t *command_parameters(void)
{
    json_t *properties = json_pack(
        "{so so so so so so so so so}", "cmd", parameter_scalar("string", "A script for bash."),
        "workdir", parameter_scalar("string", "Where it starts. By default, the working folder."),
        "tty",
        parameter_scalar("boolean", "Gives it a terminal, so that write_stdin can type at it."),
        "yield_time_ms",
        parameter_scalar("number", "How long to wait for its end: 250 to 30000, by default 10000."),
        "max_output_tokens", output_limit(), "sandbox_permissions",
        json_pack("{ss s[sss] ss}", "type", "string", "enum", "use_default",
                  "with_additional_permissions", "require_escalated", "description",
                  "The second asks for additional_permissions. The third, a last resort, asks to "
                  "run it outside the sandbox."),
        "additional_permissions", permissions(), "justification",
        parameter_scalar("string", "With either of those: why, in one sentence for the user."),
        "prefix_rule",
        parameter_strings(
            "With require_escalated: first words that the user might allow for good."));
    return parameter_object(properties, "cmd");
}

static json_t *input_parameters(void)
{
    json_t *properties = json_pack(
        "{so so so so}", "session_id", parameter_scalar("number", "From exec_command."), "chars",
        parameter_scalar("string",
                         "What to type. Leave it out to wait. \\u0003 interrupts any session."),
        "yield_time_ms", parameter_scalar("number", "How long to wait for its end, up to 300000."),
        "max_output_tokens", output_limit());
    return parameter_object(properties, "session_id");
}

static json_t *patch_parameters(void)
{
    return parameter_object(
        json_pack("{so}", "input", parameter_scalar("string", "The whole patch.")), "input");
}

static json_t *request_parameters(void)
{
    return parameter_object(
        json_pack("{so so}", "permissions", permissions(), "reason",
                  parameter_scalar("string", "Why, in one sentence for the user.")),
        "permissions");
}

static const struct {
    const char *name;
    int (*run)(struct call *call, struct error *error);
    json_t *(*parameters)(void);
    const char *description;
} own_tools[] = {
    {"exec_command", tool_exec_command, command_parameters,
     "Runs a shell command and returns its output. One that outlasts yield_time_ms goes on as a "
     "session, for write_stdin."},
    {"write_stdin", tool_write_stdin, input_parameters,
     "Types at a session or waits for it, and returns its new output."},
    {"apply_patch", tool_apply_patch, patch_parameters, patch_description},
    {"request_permissions", tool_request_permissions, request_parameters,
     "Asks to widen the sandbox for later commands. Ask for the least that will do."},
};

int tools_add_own(struct agent *agent, struct error *error)
{
    ARRAY_EACH (own, own_tools) {
        json_t *definition = json_pack("{ss ss so}", "name", own->name, "description",
                                       own->description, "parameters", own->parameters());
        if (tools_add(agent, (struct tool){definition, own->run, NULL, true}, error) < 0)
            return -1;
    }
    return 0;
}
