/* The items of a conversation, which have the form of the Responses API on either wire. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"

/* These repair invalid text, and return NULL if memory has run out. */
json_t *item_message(const char *role, const char *text); /* user, developer or assistant */
json_t *item_call(const char *call_id, const char *name, const char *arguments);
json_t *item_output(const char *call_id, const char *text);

/* A call's arguments for a provider: "{}" in place of what is no JSON object, since some would
 * refuse every later request that held it. */
const char *item_sound_arguments(const json_t *call);

bool item_is_call(const json_t *item);
bool item_is_output(const json_t *item);

/* Whether it is a message with this role. */
bool item_is_from(const json_t *item, const char *role);

/* Appends the text of a message, or the summary of a reasoning item. */
void item_add_text(const json_t *item, struct buffer *text);

/* Appends the text of the assistant's messages among the items. */
void items_add_answer(const json_t *items, struct buffer *text);
