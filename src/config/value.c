#include "config/value.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const struct value *value_first(const struct value *container)
{
    return container && container->count ? container->items : NULL;
}

const struct value *value_end(const struct value *container)
{
    return container && container->count ? container->items + container->count : NULL;
}

static const struct value *find(const struct value *table, const char *key, size_t length)
{
    size_t low = 0;
    size_t high = table && table->type == VALUE_TABLE ? table->count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct value *item = &table->items[middle];
        int order = strncmp(item->key, key, length);
        if (order == 0 && item->key[length] == '\0')
            return item;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const struct value *value_get(const struct value *table, const char *key)
{
    return find(table, key, strlen(key));
}

const struct value *value_at(const struct value *table, const char *dotted_key)
{
    while (table && *dotted_key) {
        size_t length = strcspn(dotted_key, ".");
        table = find(table, dotted_key, length);
        dotted_key += length + (dotted_key[length] == '.');
    }
    return table;
}

bool value_is_true(const struct value *value)
{
    return value && value->type == VALUE_BOOLEAN && value->boolean;
}

bool value_is(const struct value *value, const char *string)
{
    return value && value->type == VALUE_STRING && strcmp(value->string, string) == 0;
}

bool value_from_command_line(const struct value *value)
{
    return value->source->kind == SOURCE_OVERRIDE || value->source->kind == SOURCE_FLAG;
}

const char *value_origin(struct arena *arena, const struct value *value)
{
    const char *name = value->source->name;
    return value->line ? arena_printf(arena, "%s:%u", name, value->line) : name;
}

static bool is_bare_key(const char *key)
{
    static const char bare[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return key[0] && !key[strspn(key, bare)];
}

const char *value_key_text(const struct value *value, char text[KEY_TEXT_SIZE])
{
    text[0] = '\0';
    if (value->parent)
        value_key_text(value->parent, text);
    if (value->key) {
        size_t used = strlen(text);
        const char *quote = is_bare_key(value->key) ? "" : "\"";
        (void)snprintf(text + used, KEY_TEXT_SIZE - used, "%s%s%s%s", used ? "." : "", quote,
                       value->key, quote);
    }
    return text;
}

int value_error(struct error *error, const struct value *value, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    char key[KEY_TEXT_SIZE];
    if (value->source->kind != SOURCE_FLAG && value_key_text(value, key)[0])
        error_wrap(error, "%s", key);
    if (value->line)
        return error_wrap(error, "%s:%u:%u", value->source->name, value->line, value->column);
    return error_wrap(error, "%s", value->source->name);
}
