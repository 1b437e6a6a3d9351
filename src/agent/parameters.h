/* The little of JSON Schema that describes the arguments of stile's own tools. */
#pragma once

#include "base/error.h"
#include "base/json.h"

json_t *parameter_scalar(const char *type, const char *description);
json_t *parameter_strings(const char *description);

/* It takes over `properties`. `required` is one name, or NULL. */
json_t *parameter_object(json_t *properties, const char *required);

/* Models pass null for what they leave out, so those members go. Unknown ones are ignored. */
int parameter_check(json_t *value, const json_t *schema, const char *name, struct error *error);
