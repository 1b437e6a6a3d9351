#include "cli/options.h"

#include "base/words.h"
#include "cli/commands.h"

#include <stdlib.h>
#include <string.h>

enum option_kind {
    OPTION_SWITCH,   /* bool */
    OPTION_TEXT,     /* const char *; the last one given counts */
    OPTION_LIST,     /* string_list */
    OPTION_DURATION, /* long long, in milliseconds */
};

struct option {
    const char *names; /* words */
    const char *argument;
    enum option_kind kind;
    size_t offset;
    const char *summary; /* NULL leaves it out of the help */
};

#define EXPLAIN_CHOICES "auto always never"
#define FIELD(name) offsetof(struct options, name)

static const struct option option_table[] = {
    {"-s --sandbox", "MODE", OPTION_TEXT, FIELD(request.mode),
     "read-only, workspace-write or danger-full-access"},
    {"--add-dir", "DIR", OPTION_LIST, FIELD(request.add_dirs),
     "one more writable folder; --allow-write for a file"},
    {"--allow-write", "PATH", OPTION_LIST, FIELD(request.allow_write), NULL},
    {"--allow-git", NULL, OPTION_SWITCH, FIELD(request.allow_git),
     "let git commit and merge, but not change hooks"},
    {"--allow-read", "PATH", OPTION_LIST, FIELD(request.allow_read),
     "show a hidden key or credential file"},
    {"--allow-env", "NAME", OPTION_LIST, FIELD(request.allow_env),
     "pass on a variable that looks like a secret"},
    {"--allow-socket", "PATH", OPTION_LIST, FIELD(request.allow_socket),
     "a socket of the host's; --allow-device for a device"},
    {"--allow-device", "PATH", OPTION_LIST, FIELD(request.allow_device), NULL},
    {"--allow-domain", "PATTERN", OPTION_LIST, FIELD(request.allow_domains),
     "reach example.com, *.example.com or an address"},
    {"--allow-port", "N", OPTION_LIST, FIELD(request.allow_ports),
     "reach a host's local port; --publish N is the reverse"},
    {"--publish", "N", OPTION_LIST, FIELD(request.publish), NULL},
    {"-C --cd", "DIR", OPTION_TEXT, FIELD(request.folder), "work in this folder"},
    {"-c --config", "KEY=VALUE", OPTION_LIST, FIELD(request.overrides), "set a configuration key"},
    {"-p --profile", "NAME", OPTION_TEXT, FIELD(request.profile),
     "also read ~/.codex/NAME.config.toml"},
    {"-P --permissions", "NAME", OPTION_TEXT, FIELD(request.permissions),
     "use this permission profile"},
    {"--level", "LEVEL", OPTION_TEXT, FIELD(request.level),
     "full, gate or walls, in place of the strongest"},
    {"--include-managed-config", NULL, OPTION_SWITCH, FIELD(ignored), NULL},
    {"--enable", "FEATURE", OPTION_LIST, FIELD(request.enable),
     "turn a feature on; --disable turns it off"},
    {"--disable", "FEATURE", OPTION_LIST, FIELD(request.disable), NULL},
    {"--strict-config", NULL, OPTION_SWITCH, FIELD(request.strict), "fail on any unknown key"},
    {"-a --ask-for-approval", "POLICY", OPTION_TEXT, FIELD(request.approvals), NULL},
    {"--approve-for-me", NULL, OPTION_SWITCH, FIELD(request.approve_for_me),
     "let a model answer what would be asked"},
    {"--search", NULL, OPTION_SWITCH, FIELD(request.search), NULL},
    {"--full-auto", NULL, OPTION_SWITCH, FIELD(full_auto), NULL},
    {"--json", NULL, OPTION_SWITCH, FIELD(json), NULL},
    {"--summary", NULL, OPTION_SWITCH, FIELD(summary), NULL},
    {"--all", NULL, OPTION_SWITCH, FIELD(all), NULL},
    {"--no", NULL, OPTION_SWITCH, FIELD(no), NULL},
    {"--timeout", "TIME", OPTION_DURATION, FIELD(timeout_ms),
     "end the command after 30, 1.5s, 10m or 2h; exit 124"},
    {"--ask", NULL, OPTION_SWITCH, FIELD(ask), "ask for a step when the command is blocked"},
    {"--explain", "WHEN", OPTION_TEXT, FIELD(explain), NULL},
    {"--report", "FILE", OPTION_TEXT, FIELD(report),
     "blocks as JSON lines; --explain=always prints them"},
    {"--control", "FD", OPTION_TEXT, FIELD(control), NULL},
    {"--yolo", NULL, OPTION_SWITCH, FIELD(request.bypass), "run with no sandbox at all"},
    {"--dangerously-bypass-approvals-and-sandbox", NULL, OPTION_SWITCH, FIELD(request.bypass),
     "the same"},
    {"-m --model", "NAME", OPTION_TEXT, FIELD(request.model), "the model to use"},
    {"--oss", NULL, OPTION_SWITCH, FIELD(request.oss), "use a model server on this machine"},
    {"--local-provider", "NAME", OPTION_TEXT, FIELD(request.local_provider),
     "which one: ollama or lmstudio"},
    {"-o --output-last-message", "FILE", OPTION_TEXT, FIELD(last_message_file),
     "exec: also write the answer here"},
    {"--output-schema", "FILE", OPTION_TEXT, FIELD(schema_file),
     "exec: a JSON schema for the answer"},
    {"--skip-git-repo-check", NULL, OPTION_SWITCH, FIELD(skip_git_check),
     "exec: work outside a git work tree too"},
    {"--ephemeral", NULL, OPTION_SWITCH, FIELD(ephemeral), "don't save the conversation"},
    {"--color", "WHEN", OPTION_TEXT, FIELD(color), "auto, always or never"},
    {"-r --rules", "FILE", OPTION_LIST, FIELD(rule_files), "execpolicy: a file to check against"},
    {"--pretty", NULL, OPTION_SWITCH, FIELD(pretty), "execpolicy: indent the result"},
    {"--resolve-host-executables", NULL, OPTION_SWITCH, FIELD(resolve_executables),
     "execpolicy: let /bin/rm match rules on rm"},
    {"-i --image", "FILE", OPTION_LIST, FIELD(images), NULL},
    {"--last", NULL, OPTION_SWITCH, FIELD(last), NULL},
    {"--ignore-user-config", NULL, OPTION_SWITCH, FIELD(request.ignore_user_config), NULL},
    {"--ignore-rules", NULL, OPTION_SWITCH, FIELD(ignore_rules), NULL},
    {"--trust", NULL, OPTION_SWITCH, FIELD(trust), NULL},
    {"--no-user-config", NULL, OPTION_SWITCH, FIELD(request.no_user_config), NULL},
    {"--leave-sandbox", NULL, OPTION_SWITCH, FIELD(request.leave_sandbox), NULL},
    {"--start-in", "DIR", OPTION_TEXT, FIELD(request.start), NULL},
    {"--hosted-by", "PID", OPTION_TEXT, FIELD(hosting.host), NULL},
    {"--take-terminal", NULL, OPTION_SWITCH, FIELD(hosting.takes_terminal), NULL},
    {"--shared-loopback", NULL, OPTION_SWITCH, FIELD(hosting.shares_loopback), NULL},
    {"--rehearse", NULL, OPTION_SWITCH, FIELD(hosting.rehearses), NULL},
    {"-h --help", NULL, OPTION_SWITCH, FIELD(help), "show this help"},
    {"-V --version", NULL, OPTION_SWITCH, FIELD(version), "show the version"},
};

static const char help_ending[] =
    "\n"
    "With no mode given, a git work tree is writable and all else is read-only.\n"
    "\n"
    "Examples:\n"
    "  stile sandbox -- npm test\n"
    "  stile sandbox -s read-only -- ./inspect.sh\n"
    "  stile sandbox --add-dir ../shared --timeout 10m -- make\n"
    "  stile sandbox --allow-domain registry.npmjs.org -- npm install\n";

void options_print_help(FILE *stream)
{
    enum {
        USAGE_WIDTH = 32,
        WIDTH = 26,
    };
    (void)fputs("stile runs commands inside a boundary that the kernel enforces.\n\nUsage:\n",
                stream);
    for (const struct command *command = commands; command->name; command++)
        if (command->summary)
            (void)fprintf(stream, "  stile %s%s%-*s %s\n", command->name,
                          command->name[0] ? " " : "",
                          USAGE_WIDTH - (int)strlen(command->name) + !command->name[0],
                          command->operands, command->summary);
    (void)fputs("\nOptions, before or after the subcommand:\n", stream);
    ARRAY_EACH (option, option_table) {
        if (!option->summary)
            continue;
        const char *names = option->names;
        bool has_letter = names[1] != '-';
        char form[2 * WORD_SIZE];
        (void)snprintf(form, sizeof form, "%.2s%s %s %s", has_letter ? names : "  ",
                       has_letter ? "," : " ", has_letter ? names + 3 : names,
                       option->argument ? option->argument : "");
        (void)fprintf(stream, "  %-*s %s\n", WIDTH, form, option->summary);
    }
    (void)fputs(help_ending, stream);
}

static int parse_duration(const char *text, long long *milliseconds, struct error *error)
{
    static const double unit_ms[] = {1e3, 60e3, 3600e3};
    static const double longest_ms = 1e12;
    char *suffix = NULL;
    double amount = strtod(text, &suffix);
    bool decimal = suffix == text + strspn(text, "0123456789.");
    int unit = *suffix ? words_index("s m h", suffix) : 0;
    if (!decimal || unit < 0 || amount <= 0 || amount * unit_ms[unit] > longest_ms)
        return error_set(error, "\"%s\" is not a time above zero, such as 30, 1.5s, 10m or 2h",
                         text);
    amount *= unit_ms[unit];
    *milliseconds = amount < 1 ? 1 : (long long)amount;
    return 0;
}

static int store(struct arena *arena, const struct option *option, const char *argument,
                 struct options *options, struct error *error)
{
    void *field = (char *)options + option->offset;
    switch (option->kind) {
    case OPTION_SWITCH:
        *(bool *)field = true;
        break;
    case OPTION_TEXT:
        *(const char **)field = argument;
        break;
    case OPTION_LIST:
        return VECTOR_PUSH(arena, (string_list *)field, argument) ? 0 : error_no_memory(error);
    case OPTION_DURATION:
        return parse_duration(argument, field, error);
    }
    return 0;
}

static int advise(const struct suggestion *suggestion, struct error *error)
{
    return suggestion->best[0] ? suggestion_advise(suggestion, error)
                               : error_advise(error, "see stile --help");
}

static const struct option *find_option(const char *name, struct error *error)
{
    ARRAY_EACH (option, option_table)
        if (words_contain(option->names, name))
            return option;
    struct suggestion suggestion = {.typed = name};
    ARRAY_EACH (option, option_table)
        suggestion_consider(&suggestion, option->names);
    error_set(error, "unknown option %s", name);
    advise(&suggestion, error);
    return NULL;
}

/* Takes the option at `*next`, and moves on to its argument if that is a word of its own. */
static int take_option(struct arena *arena, char *const **next, struct options *options,
                       struct error *error)
{
    const char *word = **next;
    /* Letters can't be grouped, so "-add-dir" is a mistyped name unless -a takes an argument. */
    size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    char name[WORD_SIZE];
    (void)snprintf(name, sizeof name, "%.*s", (int)length, word);
    const struct option *option = find_option(name, error);
    if (!option && word[1] != '-')
        find_option(word, error);
    if (!option)
        return -1;
    const char *argument = word[length] ? word + length + (word[length] == '=') : NULL;
    if (argument && option->kind == OPTION_SWITCH)
        return error_set(error, "%s takes no value, but got %s", name, word);
    if (!argument && option->kind != OPTION_SWITCH) {
        argument = *++*next;
        if (!argument || strcmp(argument, "--") == 0)
            return error_set(error, "%s needs a value: %s %s", name, name, option->argument);
    }
    return store(arena, option, argument ? argument : "", options, error) < 0
               ? error_wrap(error, "%s", name)
               : 0;
}

/* Whether the command's name is `first`, or `first` and `second`. */
static bool is_named(const struct command *command, const char *first, const char *second)
{
    const char *space = strchr(command->name, ' ');
    return words_index(command->name, first) == 0 &&
           (!space || (second && strcmp(space + 1, second) == 0));
}

/* Takes the subcommand at `*next`, and moves on to its second word if it has one. Returns 1 for
 * a word that is the agent's prompt instead. */
static int take_command(char *const **next, struct options *options, struct error *error)
{
    const char *name = strcmp(**next, "e") == 0 ? "exec" : **next;
    if (strcmp(name, "help") == 0) {
        options->help = true;
        return 0;
    }
    struct suggestion suggestion = {.typed = name};
    for (const struct command *command = commands; command->name; command++) {
        if (is_named(command, name, (*next)[1])) {
            options->command = command;
            *next += strchr(command->name, ' ') != NULL;
            return 0;
        }
        suggestion_consider(&suggestion, command->name);
    }
    if (words_contain("config explain keys", name))
        return error_set(error, "use stile config explain [KEY], or stile config keys");
    if (strcmp(name, "execpolicy") == 0)
        return error_set(error, "use stile execpolicy check --rules FILE COMMAND");
    error_set(error, "unknown subcommand %s", name);
    if (suggestion.best[0])
        return suggestion_advise(&suggestion, error);
    /* A prompt is one argument, so a further word shows that a program was meant. */
    const char *following = (*next)[1];
    if (following && (following[0] != '-' || strcmp(following, "--") == 0) && !strchr(name, ' '))
        return error_advise(
            error, "put a prompt in quotes; to run a program, use: stile sandbox -- %s", name);
    options->command = commands;
    return 1;
}

static int check_switches(const struct options *options, struct error *error)
{
    const struct {
        const char *name;
        bool given;
    } switches[] = {{"--timeout", options->timeout_ms > 0},
                    {"--ask", options->ask},
                    {"--explain", options->explain},
                    {"--report", options->report},
                    {"--control", options->control},
                    {"--json", options->json},
                    {"--all", options->all},
                    {"--summary", options->summary},
                    {"--rules", options->rule_files.count > 0},
                    {"--pretty", options->pretty},
                    {"--resolve-host-executables", options->resolve_executables},
                    {"--last", options->last},
                    {"--image", options->images.count > 0},
                    {"--ephemeral", options->ephemeral},
                    {"--ignore-rules", options->ignore_rules},
                    {"--trust", options->trust},
                    {"--skip-git-repo-check", options->skip_git_check},
                    {"--color", options->color},
                    {"-o", options->last_message_file},
                    {"--output-schema", options->schema_file},
                    {"--no", options->no}};
    ARRAY_EACH (each, switches)
        if (each->given && !words_contain(options->command->switches, each->name))
            return error_set(error, "stile %s has no option %s; see stile --help",
                             options->command->name[0] ? options->command->name : "PROMPT",
                             each->name);
    return 0;
}

static int check_request(const struct options *options, struct error *error)
{
    const struct request *request = &options->request;
    const char *approvals = request->approvals;
    if (options->full_auto)
        return error_set(
            error,
            "--full-auto is retired; use --sandbox workspace-write --ask-for-approval on-request");
    if (approvals && words_contain("untrusted on-failure", approvals))
        return error_set(error,
                         "--ask-for-approval %s is retired; use on-request, with --sandbox "
                         "read-only to be asked before any change",
                         approvals);
    if (approvals && !words_contain("on-request never", approvals)) {
        error_set(error, "--ask-for-approval: \"%s\" is not allowed", approvals);
        return words_advise("on-request never", approvals, error);
    }
    if (options->explain && !words_contain(EXPLAIN_CHOICES, options->explain)) {
        error_set(error, "--explain: \"%s\" is not allowed", options->explain);
        return words_advise(EXPLAIN_CHOICES, options->explain, error);
    }
    if (request->approve_for_me && (request->mode || approvals || request->bypass))
        return error_set(
            error, "--approve-for-me sets the mode and the approvals; leave out -s, -a and --yolo");
    VECTOR_EACH (assignment, &request->overrides)
        if (!strchr(*assignment, '='))
            return error_set(error, "-c %s has no value; write KEY=VALUE", *assignment);
    if (request->bypass && approvals)
        return error_set(error, "--yolo never asks; leave out -a");
    if (request->profile && !word_is_plain(request->profile, ""))
        return error_set(error,
                         "--profile: \"%s\" is not a plain name; use letters, digits, - and _",
                         request->profile);
    return 0;
}

static int check_operands(const struct options *options, struct error *error)
{
    const struct command *command = options->command;
    size_t count = options->operands.count;
    if (count < command->fewest_operands)
        error_set(error, "missing %s", command->wraps_program ? "command" : "argument");
    else if (count > command->most_operands)
        error_set(error, "unexpected argument %s", options->operands.items[count - 1]);
    else
        return 0;
    return error_advise(error, "usage: stile %s [OPTION...] %s", command->name, command->operands);
}

int options_parse(struct arena *arena, char *const *arguments, struct options *options,
                  struct error *error)
{
    *options = (struct options){.arguments = arguments};
    bool options_ended = false;
    for (char *const *next = arguments; *next; next++) {
        char *word = *next;
        if (!options_ended && strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (!options_ended && word[0] == '-' && word[1]) {
            if (take_option(arena, &next, options, error) < 0)
                return -1;
        } else if (!options->command) {
            int taken = take_command(&next, options, error);
            if (taken < 0)
                return -1;
            if (taken > 0 && !VECTOR_PUSH(arena, &options->operands, word))
                return error_no_memory(error);
        } else {
            options_ended |= options->command->wraps_program;
            if (!VECTOR_PUSH(arena, &options->operands, word))
                return error_no_memory(error);
        }
    }
    if (!VECTOR_PUSH(arena, &options->operands, NULL))
        return error_no_memory(error);
    options->operands.count--;
    if (options->help || options->version)
        return 0;
    if (!options->command)
        options->command = commands;
    if (check_request(options, error) < 0 || check_operands(options, error) < 0)
        return -1;
    return check_switches(options, error);
}

int options_add_flags(struct arena *arena, const string_list *flags, struct request *request,
                      struct error *error)
{
    struct options options = {.request = *request};
    char **words = arena_alloc(arena, (flags->count + 1) * sizeof *words);
    if (!words)
        return error_no_memory(error);
    memcpy(words, flags->items, flags->count * sizeof *words);
    for (char *const *next = words; *next; next++)
        if (take_option(arena, &next, &options, error) < 0)
            return -1;
    *request = options.request;
    return 0;
}

static bool add_flag(struct arena *arena, const struct option *option, const char *argument,
                     string_list *flags)
{
    const char *space = strrchr(option->names, ' ');
    const char *name = space ? space + 1 : option->names;
    const char *flag = argument ? arena_printf(arena, "%s=%s", name, argument) : name;
    return flag && VECTOR_PUSH(arena, flags, flag);
}

int options_request_flags(struct arena *arena, const struct request *request, string_list *flags,
                          struct error *error)
{
    bool added = true;
    ARRAY_EACH (option, option_table) {
        size_t offset = option->offset - FIELD(request);
        if (offset >= sizeof *request)
            continue;
        const void *field = (const char *)request + offset;
        if (option->kind == OPTION_SWITCH && *(const bool *)field)
            added &= add_flag(arena, option, NULL, flags);
        if (option->kind == OPTION_TEXT && *(const char *const *)field)
            added &= add_flag(arena, option, *(const char *const *)field, flags);
        if (option->kind == OPTION_LIST)
            VECTOR_EACH (item, (const string_list *)field)
                added &= add_flag(arena, option, *item, flags);
    }
    if (!added || !VECTOR_PUSH(arena, flags, NULL))
        return error_no_memory(error);
    flags->count--;
    return 0;
}
