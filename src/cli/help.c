#include "cli/help.h"

#include "base/words.h"
#include "cli/option_table.h"

#include <string.h>

enum {
    COMMAND_WIDTH = 20,
    OPTION_WIDTH = 32,
};

static const char sandbox_examples[] =
    "\n"
    "With no mode given, a git work tree is writable and all else is read-only.\n"
    "\n"
    "Examples:\n"
    "  stile sandbox -- npm test\n"
    "  stile sandbox --sandbox read-only -- ./inspect.sh\n"
    "  stile sandbox --add-dir ../shared --timeout 10m -- make\n"
    "  stile sandbox --allow-domain registry.npmjs.org -- npm install\n";

static const char server_example[] =
    "\n"
    "An MCP client starts it, and gets the tools run, apply_patch and status. For Codex:\n"
    "  codex mcp add stile -- stile mcp-server\n";

const char *help_topic(const struct command *command)
{
    return command->name[0] ? command->name : "agent";
}

static bool are_related(const struct command *one, const struct command *other)
{
    char first[WORD_SIZE];
    return one != other && words_index(other->name, words_at(one->name, 0, first)) == 0;
}

/* Whether its first word is a subcommand too, as with "cache clear". */
static bool has_parent(const struct command *command)
{
    for (const struct command *other = commands; other->name; other++)
        if (are_related(command, other) && !strchr(other->name, ' '))
            return true;
    return false;
}

static void print_command(FILE *stream, const struct command *command)
{
    (void)fprintf(stream, "  stile %-*s%s\n", COMMAND_WIDTH,
                  command->name[0] ? command->name : command->operands, command->summary);
}

static void print_overview(FILE *stream)
{
    (void)fputs("stile runs commands inside a boundary that the kernel enforces.\n\nUsage:\n",
                stream);
    for (const struct command *command = commands; command->name; command++)
        if (command->summary && !has_parent(command))
            print_command(stream, command);
    (void)fputs("\nstile SUBCOMMAND --help lists its options, and stile help agent those of the "
                "first.\nstile --version shows the version.\n",
                stream);
    (void)fputs(sandbox_examples, stream);
}

static void print_option(FILE *stream, const struct option *option)
{
    const char *name = option_name(option);
    bool has_letter = name != option->names;
    char form[2 * WORD_SIZE];
    (void)snprintf(form, sizeof form, "%.2s%s %s%s%s", has_letter ? option->names : "  ",
                   has_letter ? "," : " ", name, option->argument ? " " : "",
                   option->argument ? option->argument : "");
    (void)fprintf(stream, "  %-*s  %s\n", OPTION_WIDTH - 2, form, option->summary);
}

/* One that the command has by name comes with its own. */
static void print_group(FILE *stream, const struct command *command, enum option_group group)
{
    static const char headings[][sizeof "Model and approvals"] = {
        [GROUP_OWN] = "Options",
        [GROUP_BOUNDARY] = "The boundary",
        [GROUP_AGENT] = "Model and approvals",
        [GROUP_SETTINGS] = "Configuration",
    };
    bool is_first = true;
    OPTION_EACH (option) {
        bool by_name = words_contain(command->switches, option_name(option));
        if (!option->summary || !option_belongs_to(option, command) ||
            (by_name ? GROUP_OWN : option->group) != group)
            continue;
        if (is_first)
            (void)fprintf(stream, "\n%s:\n", headings[group]);
        is_first = false;
        print_option(stream, option);
    }
}

static void print_relatives(FILE *stream, const struct command *command)
{
    const char *heading = "\nSee also:\n";
    for (const struct command *other = commands; other->name; other++) {
        if (other->summary && are_related(command, other)) {
            (void)fputs(heading, stream);
            heading = "";
            print_command(stream, other);
        }
    }
}

void help_print(FILE *stream, const struct command *command)
{
    if (!command || !command->summary) {
        print_overview(stream);
        return;
    }
    (void)fprintf(stream, "Usage: stile%s%s%s%s%s\n       %s\n", command->name[0] ? " " : "",
                  command->name, command->switches[0] ? " [OPTION...]" : "",
                  command->operands[0] ? " " : "", command->operands, command->summary);
    for (enum option_group group = GROUP_OWN; group < GROUP_UNLISTED; group++)
        print_group(stream, command, group);
    print_relatives(stream, command);
    if (command->run == run_sandbox)
        (void)fputs(sandbox_examples, stream);
    if (strcmp(command->name, "mcp-server") == 0)
        (void)fputs(server_example, stream);
}
