/* The objects of --report and --control. Each function returns NULL when memory has run out. */
#pragma once

#include "cli/json.h"
#include "config/remedy.h"

/* With only its name and the format's version. */
json_t *event_named(const char *name);

json_t *event_with_message(const char *name, const char *message);

json_t *event_of_end(int status);

/* `name` is denied, question or granted. */
json_t *event_about_block(struct arena *arena, const char *name, const struct block *block,
                          const struct remedy *remedy);

/* Sets a member and returns the event; or else releases both. Either may be NULL. */
json_t *event_with(json_t *event, const char *key, json_t *value);

/* The flags, exactly; none if JSON can't hold one of them. */
json_t *event_flags(const string_list *flags);

/* One line of ASCII with no newline, to be freed. */
char *event_text(const json_t *event);

/* "npm from writing ~/.npm/x", where `home` may be NULL. */
const char *event_phrase(struct arena *arena, enum operation operation, const char *program,
                         const char *target, const char *home);
