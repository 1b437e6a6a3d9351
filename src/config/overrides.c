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

int override_set(struct arena *arena, const char *dotted_key, struct value value,
                 const struct value **tree, struct error *error)
{
    struct value *root = arena_alloc(arena, sizeof *root);
    char *rest = arena_strdup(arena, dotted_key);
    if (!root || !rest)
        return error_no_memory(error);
    struct value *leaf = root;
    unsigned depth = 0;
    for (const char *key = NULL; (key = strsep(&rest, ".")); depth++) {
        if (!key[0] || depth == TOML_DEPTH_LIMIT)
            return error_set(error, "%s: a key has 1 to %d parts, none of them empty: \"%s\"",
                             value.source->name, TOML_DEPTH_LIMIT, dotted_key);
        struct value *item = arena_alloc(arena, sizeof *item);
        if (!item)
            return error_no_memory(error);
        *item = (struct value){.key = key, .parent = leaf};
        leaf->source = value.source;
        leaf->type = VALUE_TABLE;
        leaf->items = item;
        leaf->count = 1;
        leaf = item;
    }
    value.key = leaf->key;
    value.parent = leaf->parent;
    *leaf = value;
    for (unsigned i = 0; i < leaf->count; i++)
        leaf->items[i].parent = leaf;
    *tree = merge_to_depth(arena, *tree, root, depth);
    return *tree ? 0 : error_no_memory(error);
}

int override_parse(struct arena *arena, const struct source *source, const char *assignment,
                   const struct value **tree, struct error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return error_set(error, "%s %s: no value; write KEY=VALUE", source->name, assignment);
    const char *key = trimmed(arena, assignment, equals, " \t\n");
    const char *text = trimmed(arena, equals + 1, strchr(equals, '\0'), " \t\n");
    const char *document = text ? arena_printf(arena, "value=%s", text) : NULL;
    if (!key || !document)
        return error_no_memory(error);
    const struct value *parsed = toml_parse(arena, source, document, strlen(document), error);
    if (parsed && parsed->count == 1)
        return override_set(arena, key, parsed->items[0], tree, error);

    /* What is not TOML is a string, so that the shell needs no second pair of quotes. */
    struct value plain = {.source = source, .type = VALUE_STRING};
    plain.string = trimmed(arena, text, strchr(text, '\0'), "\"'");
    return plain.string ? override_set(arena, key, plain, tree, error) : error_no_memory(error);
}
