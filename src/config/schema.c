#include "config/schema.h"

#include "base/words.h"

static const char *type_name(unsigned types)
{
    if (types & TAKES_LIST)
        return "a list of strings, such as [\"a\", \"b\"]";
    if (types & TAKES_TABLE)
        return "a table";
    return types & TAKES_BOOLEAN ? "true or false" : "a string";
}

static int check_item(const struct value *value, const struct key *key, struct error *error)
{
    if (value->type == VALUE_ARRAY || !(key->types & 1U << value->type))
        return value_error(error, value, "must be %s", type_name(key->types));
    if (value->type == VALUE_STRING && key->choices &&
        !words_contain(key->choices, value->string)) {
        value_error(error, value, "unknown value \"%s\"", value->string);
        return words_advise(key->choices, value->string, error);
    }
    return value->type == VALUE_TABLE ? schema_check(value, key->members, error) : 0;
}

static int check_value(const struct value *value, const struct key *key, struct error *error)
{
    if (!(key->types & TAKES_LIST))
        return check_item(value, key, error);
    if (value->type != VALUE_ARRAY)
        return value_error(error, value, "must be %s", type_name(key->types));
    VALUE_EACH (item, value)
        if (check_item(item, key, error) < 0)
            return -1;
    return 0;
}

static int refuse_unknown(const struct value *value, const struct key *keys, struct error *error)
{
    struct suggestion suggestion = {.typed = value->key};
    for (; keys->names; keys++)
        suggestion_consider(&suggestion, keys->names);
    value_error(error, value, "unknown key");
    return suggestion_advise(&suggestion, error);
}

int schema_check(const struct value *table, const struct key *keys, struct error *error)
{
    VALUE_EACH (value, table) {
        const struct key *key = keys;
        while (key->names && !words_contain(key->names, value->key))
            key++;
        if (!key->names)
            return refuse_unknown(value, keys, error);
        if (check_value(value, key, error) < 0)
            return -1;
    }
    return 0;
}
