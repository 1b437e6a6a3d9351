/* Reports as JSON. The text forms are printed from the same documents. */
#pragma once

#include "base/arena.h"

#include <jansson.h>

void json_release(json_t **json);
#define AUTO_JSON __attribute__((cleanup(json_release)))

/* A string, with what is not printable UTF-8 spelled out; null for NULL. */
json_t *json_text(const char *text);

json_t *json_texts(const string_list *texts);

/* The string at `key`, or "". */
const char *json_text_at(const json_t *object, const char *key);

/* jansson's constructors pass a lack of memory on as NULL, which this reports. */
int json_print(const json_t *document, struct error *error);
