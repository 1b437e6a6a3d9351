/* Lines from the user, on libedit. */
#pragma once

#include "base/buffer.h"
#include "model/waiter.h"

struct editor;

/* The waiter is ticked while the user types. NULL if memory has run out. */
struct editor *editor_new(struct waiter waiter);
void editor_free(struct editor *editor);

/* From now on, prompts are kept in the state folder too, and the earlier ones can be recalled. */
void editor_keep_history(struct editor *editor, const char *state);

enum editor_result {
    EDITOR_LINE,
    EDITOR_CANCELLED, /* Ctrl-C */
    EDITOR_ENDED,     /* Ctrl-D, or a signal to quit */
};

/* Each puts the line, with no space around it, in the place of what `line` had. A paste may give a
 * prompt several lines. What was typed before a question was shown is no part of its answer. */
enum editor_result editor_read_prompt(struct editor *editor, struct buffer *line);
enum editor_result editor_read_answer(struct editor *editor, const char *label,
                                      struct buffer *line);
