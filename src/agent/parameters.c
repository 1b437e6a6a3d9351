#include "agent/parameters.h"

json_t *parameter_scalar(const char *type, const char *description)
{
    return json_pack("{ss ss}", "type", type, "description", description);
}

json_t *parameter_strings(const char *description)
{
    return json_pack("{ss s{ss} ss}", "type", "array", "items", "type", "string", "description",
                     description);
}

json_t *parameter_object(json_t *properties, const char *required)
{
    return json_pack("{ss so s[s*] sb}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", false);
}

static bool has_type(const json_t *value, const json_t *schema)
{
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        return json_text_is(schema, "type", "object");
    case JSON_ARRAY:
        return json_text_is(schema, "type", "array");
    case JSON_STRING:
        return json_text_is(schema, "type", "string");
    case JSON_INTEGER:
    case JSON_REAL:
        return json_text_is(schema, "type", "number");
    default:
        return json_is_boolean(value) && json_text_is(schema, "type", "boolean");
    }
}

int parameter_check(json_t *value, const json_t *schema, const char *name, struct error *error)
{
    if (!has_type(value, schema))
        return error_set(error, "%s must be of type %s", name, json_text_at(schema, "type"));
    JSON_EACH (item, value)
        if (parameter_check(item, json_object_get(schema, "items"), name, error) < 0)
            return -1;
    const char *key = NULL;
    json_t *property = NULL;
    json_object_foreach (json_object_get(schema, "properties"), key, property) {
        json_t *member = json_object_get(value, key);
        if (json_is_null(member))
            json_object_del(value, key);
        else if (member && parameter_check(member, property, key, error) < 0)
            return -1;
    }
    JSON_EACH (required, json_object_get(schema, "required"))
        if (!json_object_get(value, json_string_value(required)))
            return error_set(error, "the argument %s is missing", json_string_value(required));
    return 0;
}
