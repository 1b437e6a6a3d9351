/* The tokens of a `.rules` file, which is written in a subset of Starlark. */
#pragma once

#include "base/arena.h"

enum token_kind {
    TOKEN_NAME,
    TOKEN_STRING,
    TOKEN_SYMBOL,
    TOKEN_LINE_END, /* none comes inside brackets, or for an empty line */
    TOKEN_FILE_END,
};

struct token {
    enum token_kind kind;
    unsigned line, indent;
    const char *text;
};

typedef VECTOR(struct token) token_list;

/* `text` is NUL-terminated. An error starts with `name` and the line. */
int tokens_read(struct arena *arena, const char *name, const char *text, size_t length,
                token_list *tokens, struct error *error);
