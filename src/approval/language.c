/* Runs a `.rules` file straight from its tokens; a loop goes over its body's again. */
#include "approval/definitions.h"
#include "approval/tokens.h"
#include "base/words.h"

#include <string.h>

enum {
    NESTING_LIMIT = 32,
    EFFORT_LIMIT = 32 << 20, /* roughly, bytes made or looked at */
    EFFORT_PER_ITEM = 16,
};

#define RESERVED "and break continue def elif else for if in lambda load not or pass return while"

struct variable {
    const char *name;
    struct term *term;
};

struct machine {
    struct definitions definitions;
    struct arena *arena;
    struct error *error;
    const char *file;
    const struct token *next;
    const struct token *blamed; /* for an error, in place of `next` */
    VECTOR(struct variable) variables;
    size_t effort;
    unsigned depth;
    bool idle; /* in a loop over nothing, whose body only has to be well formed */
};

static int spend(struct machine *machine, size_t effort)
{
    machine->effort += effort;
    if (machine->effort <= EFFORT_LIMIT)
        return 0;
    return error_set(machine->error, "the file comes to too much; shorten its loops and lists");
}

static bool is(const struct token *token, const char *text)
{
    return token->kind != TOKEN_STRING && strcmp(token->text, text) == 0;
}

static bool accept(struct machine *machine, const char *text)
{
    bool found = is(machine->next, text);
    machine->next += found;
    return found;
}

static int unexpected(const struct machine *machine, const char *wanted)
{
    const struct token *token = machine->next;
    if (token->kind == TOKEN_LINE_END || token->kind == TOKEN_FILE_END)
        return error_set(machine->error, "expected %s before the end of the line", wanted);
    if (token->kind == TOKEN_STRING)
        return error_set(machine->error, "expected %s, not the string \"%.60s\"", wanted,
                         token->text);
    error_set(machine->error, "expected %s, not %.60s", wanted, token->text);
    return error_advise(machine->error, "stile reads only calls, strings, lists, variables, + and "
                                        "for statements");
}

static int expect(struct machine *machine, const char *text)
{
    return accept(machine, text) ? 0 : unexpected(machine, text);
}

static bool is_variable(const struct token *token)
{
    return token->kind == TOKEN_NAME && !words_contain(RESERVED " " FUNCTION_NAMES, token->text);
}

static struct variable *find_variable(struct machine *machine, const char *name)
{
    VECTOR_EACH (variable, &machine->variables) {
        machine->effort++;
        if (strcmp(variable->name, name) == 0)
            return variable;
    }
    return NULL;
}

static int assign(struct machine *machine, const char *name, struct term *term)
{
    if (machine->idle)
        return 0;
    struct variable *variable = find_variable(machine, name);
    if (variable)
        variable->term = term;
    else if (!VECTOR_PUSH(machine->arena, &machine->variables, (struct variable){name, term}))
        return error_no_memory(machine->error);
    return spend(machine, 1);
}

static struct term *new_term(struct machine *machine, enum term_kind kind, const char *string)
{
    if (spend(machine, EFFORT_PER_ITEM + (string ? strlen(string) : 0)) < 0)
        return NULL;
    struct term *term = arena_alloc(machine->arena, sizeof *term);
    if (term)
        *term = (struct term){.kind = kind, .string = string};
    else
        error_no_memory(machine->error);
    return term;
}

static int append(struct machine *machine, struct term *list, struct term *item)
{
    if (!item || spend(machine, EFFORT_PER_ITEM) < 0)
        return -1;
    return VECTOR_PUSH(machine->arena, &list->items, item) ? 0 : error_no_memory(machine->error);
}

static struct term *add(struct machine *machine, struct term *left, const struct term *right)
{
    if (machine->idle)
        return left;
    if (left->kind != right->kind) {
        error_set(machine->error, "+ joins two strings or two lists");
        return NULL;
    }
    if (left->kind == TERM_STRING) {
        const char *sum = arena_printf(machine->arena, "%s%s", left->string, right->string);
        if (!sum)
            error_no_memory(machine->error);
        return sum ? new_term(machine, TERM_STRING, sum) : NULL;
    }
    struct term *sum = new_term(machine, left->kind, NULL);
    const struct term *parts[] = {left, right};
    ARRAY_EACH (part, parts)
        VECTOR_EACH (item, &(*part)->items)
            if (!sum || append(machine, sum, *item) < 0)
                return NULL;
    return sum;
}

static int descend(struct machine *machine)
{
    return ++machine->depth <= NESTING_LIMIT
               ? 0
               : error_set(machine->error, "nested more than %d deep", NESTING_LIMIT);
}

static struct term *evaluate(struct machine *machine);

static struct term *evaluate_sequence(struct machine *machine, enum term_kind kind)
{
    const char *closing = kind == TERM_LIST ? "]" : ")";
    struct term *sequence = descend(machine) < 0 ? NULL : new_term(machine, kind, NULL);
    bool more = true;
    while (sequence && more && !is(machine->next, closing)) {
        if (append(machine, sequence, evaluate(machine)) < 0)
            return NULL;
        more = accept(machine, ",");
    }
    if (!sequence || expect(machine, closing) < 0)
        return NULL;
    machine->depth--;
    bool only_groups = kind == TERM_TUPLE && sequence->items.count == 1 && !more;
    return only_groups ? sequence->items.items[0] : sequence;
}

static struct term *evaluate_operand(struct machine *machine)
{
    const struct token *token = machine->next;
    if (accept(machine, "["))
        return evaluate_sequence(machine, TERM_LIST);
    if (accept(machine, "("))
        return evaluate_sequence(machine, TERM_TUPLE);
    if (token->kind == TOKEN_STRING)
        return new_term(machine, TERM_STRING, machine->next++->text);
    if (!is_variable(token) || is(token + 1, "(") || token[1].kind == TOKEN_STRING) {
        unexpected(machine, "a string, a list or a variable");
        return NULL;
    }
    const struct variable *variable = find_variable(machine, token->text);
    if (!variable && !machine->idle) {
        error_set(machine->error, "%.60s is not defined; put a string in quotes", token->text);
        return NULL;
    }
    machine->next++;
    return variable ? variable->term : new_term(machine, TERM_LIST, NULL);
}

static struct term *evaluate(struct machine *machine)
{
    struct term *sum = evaluate_operand(machine);
    while (sum && accept(machine, "+")) {
        const struct term *operand = evaluate_operand(machine);
        sum = operand ? add(machine, sum, operand) : NULL;
    }
    return sum;
}

/* A variable costs nothing to name, so an argument is paid for by its size. */
static int weigh(struct machine *machine, const struct term *term, unsigned levels)
{
    VECTOR_EACH (item, &term->items)
        if (levels > 0 && weigh(machine, *item, levels - 1) < 0)
            return -1;
    return spend(machine, EFFORT_PER_ITEM + (term->string ? strlen(term->string) : 0));
}

/* `*position` is that of the next argument with no name, or -1 once one has had a name. */
static int take_argument(struct machine *machine, const struct function *function, int *position,
                         const struct term **arguments)
{
    const struct token *name = machine->next;
    int index = *position;
    const char *parameters = function->parameters;
    if (name->kind == TOKEN_NAME && is(name + 1, "=")) {
        index = words_index(parameters, name->text);
        if (index < 0) {
            error_set(machine->error, "%s has no argument %.60s", function->name, name->text);
            return words_advise(parameters, name->text, machine->error);
        }
        if (arguments[index])
            return error_set(machine->error, "%s is given twice", name->text);
        machine->next += 2;
        *position = -1;
    } else if (index < 0 || !*words_at(parameters, (size_t)(*position)++, (char[WORD_SIZE]){0})) {
        return unexpected(machine, index < 0 ? "NAME = VALUE" : ")");
    }
    arguments[index] = evaluate(machine);
    return arguments[index] ? weigh(machine, arguments[index], 2) : -1;
}

static int run_call(struct machine *machine, const struct function *function)
{
    const struct token *start = machine->next++;
    const struct term *arguments[PARAMETER_LIMIT] = {0};
    if (expect(machine, "(") < 0)
        return -1;
    int position = 0;
    for (bool more = true; more && !is(machine->next, ")"); more = accept(machine, ","))
        if (take_argument(machine, function, &position, arguments) < 0)
            return -1;
    if (!accept(machine, ")"))
        return unexpected(machine, "a comma or )");
    machine->blamed = start;
    char name[WORD_SIZE];
    for (size_t i = 0; i < function->required; i++)
        if (!arguments[i])
            return error_set(machine->error, "%s needs %s", function->name,
                             words_at(function->parameters, i, name));
    machine->definitions.origin = arena_printf(machine->arena, "%s:%u", machine->file, start->line);
    if (!machine->definitions.origin)
        return error_no_memory(machine->error);
    if (!machine->idle && function->call(&machine->definitions, arguments) < 0)
        return -1;
    machine->blamed = NULL;
    return spend(machine, strlen(machine->file));
}

static int run_assignment(struct machine *machine)
{
    const char *name = machine->next->text;
    bool adds = is(machine->next + 1, "+=");
    struct term *old = adds ? evaluate_operand(machine) : NULL;
    if (adds && !old)
        return -1;
    machine->next += adds ? 1 : 2;
    struct term *term = evaluate(machine);
    if (term && old)
        term = add(machine, old, term);
    if (!term)
        return -1;
    if (!old || old->kind != TERM_LIST)
        return assign(machine, name, term);
    *old = *term; /* a list grows under all its names */
    return 0;
}

static int run_simple(struct machine *machine)
{
    const struct token *token = machine->next;
    const struct function *function =
        token->kind == TOKEN_NAME ? function_named(token->text) : NULL;
    if (function)
        return run_call(machine, function);
    if (token->kind == TOKEN_STRING)
        return evaluate(machine) ? 0 : -1;
    if (is_variable(token) && (is(token + 1, "=") || is(token + 1, "+=")))
        return run_assignment(machine);
    if (!is_variable(token) || !is(token + 1, "("))
        return unexpected(machine, "a rule");
    error_set(machine->error, "unknown function %.60s", token->text);
    return words_advise(FUNCTION_NAMES, token->text, machine->error);
}

static int run_line(struct machine *machine)
{
    do {
        if (run_simple(machine) < 0)
            return -1;
    } while (accept(machine, ";") && machine->next->kind != TOKEN_LINE_END);
    if (machine->next->kind != TOKEN_LINE_END)
        return unexpected(machine, "the end of the line");
    machine->next++;
    return 0;
}

static int run_block(struct machine *machine, unsigned indent);

static int run_body(struct machine *machine, unsigned outer_indent)
{
    if (machine->next->kind != TOKEN_LINE_END)
        return run_line(machine);
    if ((++machine->next)->indent <= outer_indent)
        return error_set(machine->error, "the body of the loop has to be indented");
    return run_block(machine, machine->next->indent);
}

/* The tokens at `names` are `count` variables with commas between them. */
static int bind(struct machine *machine, const struct token *names, size_t count, struct term *item)
{
    if (count == 1)
        return assign(machine, names->text, item);
    if (item->items.count != count) {
        machine->blamed = names;
        return error_set(machine->error, "each item has to hold %zu values", count);
    }
    for (size_t i = 0; i < count; i++)
        if (assign(machine, names[2 * i].text, item->items.items[i]) < 0)
            return -1;
    return 0;
}

static int run_rounds(struct machine *machine, const struct token *names, size_t count,
                      struct term sequence)
{
    const struct token *body = machine->next;
    if (machine->idle || !sequence.items.count) {
        bool was_idle = machine->idle;
        machine->idle = true;
        int result = run_body(machine, names->indent);
        machine->idle = was_idle;
        return result;
    }
    VECTOR_EACH (item, &sequence.items) {
        machine->next = body;
        if (bind(machine, names, count, *item) < 0 || run_body(machine, names->indent) < 0 ||
            spend(machine, (size_t)(machine->next - body)) < 0)
            return -1;
    }
    return 0;
}

static int run_loop(struct machine *machine)
{
    const struct token *names = machine->next;
    size_t count = 0;
    do {
        if (!is_variable(machine->next))
            return unexpected(machine, "a variable");
        machine->next++;
        count++;
    } while (accept(machine, ","));
    const struct term *sequence = expect(machine, "in") < 0 ? NULL : evaluate(machine);
    if (!sequence || expect(machine, ":") < 0 || descend(machine) < 0)
        return -1;
    if (sequence->kind == TERM_STRING && !machine->idle)
        return error_set(machine->error, "for needs a list");
    int result = run_rounds(machine, names, count, *sequence);
    machine->depth--;
    return result;
}

static int run_block(struct machine *machine, unsigned indent)
{
    while (machine->next->kind != TOKEN_FILE_END && machine->next->indent >= indent) {
        if (machine->next->indent > indent)
            return error_set(machine->error, "the indentation fits no loop");
        if ((accept(machine, "for") ? run_loop(machine) : run_line(machine)) < 0)
            return -1;
    }
    return 0;
}

int rulebook_parse(struct arena *arena, const char *name, const char *text, size_t length,
                   struct rulebook *book, struct error *error)
{
    token_list tokens = {0};
    if (tokens_read(arena, name, text, length, &tokens, error) < 0)
        return -1;
    struct machine machine = {
        .definitions = {.arena = arena, .book = book, .error = error},
        .arena = arena,
        .error = error,
        .file = name,
        .next = tokens.items,
    };
    if (run_block(&machine, 0) < 0)
        return error_wrap(error, "%s:%u", name,
                          (machine.blamed ? machine.blamed : machine.next)->line);
    return definitions_try_examples(&machine.definitions);
}
