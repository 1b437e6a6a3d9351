/* A conversation in a terminal. */
#pragma once

#include "console/editor.h"
#include "console/view.h"

struct talk {
    struct view view; /* the first member */
    const struct options *options;
    struct editor *editor;
    struct agent agent;
    bool is_over;
};

/* In questions.c. This is the audience's `ask`. */
enum consent talk_ask(void *context, const struct question *question);

/* In forms.c. This is its `fill`. */
json_t *talk_fill(void *context, const char *server, const json_t *params);

/* Asks until the answer is one of the words of `choices`, or its first letter, and returns its
 * place among them. Ctrl-C and Ctrl-D give -1. An empty line gives `usual`, unless that is -1. */
int talk_choose(struct talk *talk, const char *label, const char *choices, int usual);

/* Asks for a number from 1 to `count`, and returns one less; -1 for an empty line too. */
int talk_pick(struct talk *talk, size_t count);

/* In slash.c. False if the line is a prompt after all, such as one that starts with a path. */
bool talk_run_slash_command(struct talk *talk, const char *line);
