/* Shows a person the events of a conversation. */
#pragma once

#include "agent/agent.h"
#include "console/screen.h"

struct view {
    struct screen screen;
    size_t output_lines; /* of each command */
    bool streamed;       /* the current reply's text has been shown as it came */
    json_t *latest;      /* the item that the last lines were about, or NULL */
    long long turn_start;
};

/* For an audience whose context starts with a view. */
void view_event(void *context, const json_t *event);
void view_text(void *context, const char *piece);
bool view_tick(void *context);

/* The model, the folders, and both dials. */
void view_posture(struct view *view, const struct agent *agent);

/* One row of that. */
void view_row(struct view *view, const char *label, const char *text);

void view_close(struct view *view);
