/* A server's tools and their results, as a model and the decision table see them. */
#pragma once

#include "approval/decision.h"
#include "base/buffer.h"
#include "base/json.h"

enum {
    TOOL_NAME_SIZE = 64 + 1 /* what providers take */
};

/* mcp__SERVER__TOOL, with "_" for what providers don't take. One that is too long, or is a key of
 * `taken` already, ends in a hash. */
void tool_name(char name[TOOL_NAME_SIZE], const char *server, const char *tool,
               const json_t *taken);

/* {name, description, parameters}; NULL if memory has run out. */
json_t *tool_definition(const json_t *tool, const char *name);

struct tool_hints tool_hints_of(const json_t *tool);

/* Adds the text of a result. */
void tool_write_result(const json_t *result, struct buffer *text);
