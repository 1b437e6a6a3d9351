#include "config/overrides.h"

#include "config/merge.h"
#include "config/toml.h"

#include <string.h>

static char *trimmed(struct arena *arena, const char *start, const char *end, const char *unwanted)
{
    while (start < end && strchr(unwanted, *start))
        start++;
    while (end > start && strchr(unwanted, end[-1]))
        end--;
    return arena_strndup(arena, start, (size_t)(end - start));
}

int override_set_parts(struct arena *arena, const char *const *parts, struct value value,
                       struct value **tree, struct error *error)
{
    unsigned depth = 0;
    while (parts[depth])
        depth++;
    struct value *chain = arena_alloc(arena, (depth + 1) * sizeof *chain);
    if (!chain)
        return error_no_memory(error);
    for (unsigned i = 0; i < depth; i++)
        chain[i] = (struct value){
            .source = value.source, .items = &chain[i + 1], .count = 1, .type = VALUE_TABLE};
    chain[depth] = value;
    for (unsigned i = 0; i < depth; i++) {
        chain[i + 1].key = parts[i];
        chain[i + 1].parent = &chain[i];
    }
    *tree = merge_to_depth(arena, *tree, chain, depth);
    return *tree ? 0 : error_no_memory(error);
}

int override_set(struct arena *arena, const char *dotted_key, struct value value,
                 struct value **tree, struct error *error)
{
    const char *parts[TOML_DEPTH_LIMIT + 1] = {0};
    char *rest = arena_strdup(arena, dotted_key);
    if (!rest)
        return error_no_memory(error);
    for (unsigned depth = 0; rest; depth++) {
        parts[depth] = strsep(&rest, ".");
        if (!parts[depth][0] || depth == TOML_DEPTH_LIMIT)
            return error_set(error, "%s: a key has 1 to %d parts, none of them empty: \"%s\"",
                             value.source->name, TOML_DEPTH_LIMIT, dotted_key);
    }
    return override_set_parts(arena, parts, value, tree, error);
}

int override_parse(struct arena *arena, const struct source *source, const char *assignment,
                   struct value **tree, struct error *error)
{
    const char *equals = strchrnul(assignment, '=');
    const char *key = trimmed(arena, assignment, equals, " \t\n");
    const char *text = trimmed(arena, equals + (*equals == '='), strchr(equals, '\0'), " \t\n");
    const char *document = text ? arena_printf(arena, "value=%s", text) : NULL;
    if (!key || !document)
        return error_no_memory(error);
    if (strpbrk(key, "\"'"))
        return error_set(
            error,
            "%s %s: a key is split at every dot, and can't be quoted; use an inline table, "
            "as in projects={\"/a.b\"={trust_level=\"trusted\"}}",
            source->name, key);
    struct value *parsed = toml_parse(arena, source, document, strlen(document), error);
    if (parsed && parsed->count == 1) {
        /* Errors about what is inside the value name their key through this one. */
        struct value *alone = NULL;
        if (override_set(arena, key, parsed->items[0], &alone, error) < 0 ||
            override_set(arena, key, parsed->items[0], tree, error) < 0)
            return -1;
        parsed->items[0] = *value_at(alone, key);
        return 0;
    }

    /* What is not TOML is a string, so that the shell needs no second pair of quotes. */
    struct value plain = {.source = source, .type = VALUE_STRING};
    plain.string = trimmed(arena, text, strchr(text, '\0'), "\"'");
    return plain.string ? override_set(arena, key, plain, tree, error) : error_no_memory(error);
}
