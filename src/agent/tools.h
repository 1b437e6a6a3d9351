/* The tools that the model may call. */
#pragma once

#include "agent/agent.h"

struct call {
    struct agent *agent;
    const struct tool *tool;
    json_t *arguments;    /* an object */
    struct arena arena;   /* it lasts as long as the call */
    struct buffer output; /* for the model */
};

struct tool {
    json_t *definition; /* {name, description, parameters} */
    /* It goes through approval_decide and consent_seek before it acts, and tells the audience with
     * agent_emit_item. The message of an error is added to the output, and the turn goes on. */
    int (*run)(struct call *call, struct error *error);
    void *context;
    bool is_own; /* then the arguments are checked against the parameters first */
};

/* It takes over the definition, even if it fails. */
int tools_add(struct agent *agent, struct tool tool, struct error *error);

int tools_add_own(struct agent *agent, struct error *error);

/* Runs a call of the model, and returns the item with its output; NULL if memory has run out. */
json_t *tools_answer(struct agent *agent, const json_t *item);

extern const char patch_description[];

/* stile's own. */
int tool_exec_command(struct call *call, struct error *error);
int tool_write_stdin(struct call *call, struct error *error);
int tool_apply_patch(struct call *call, struct error *error);
int tool_request_permissions(struct call *call, struct error *error);

/* For a patch that came as a command. `folder` is absolute. */
int tool_apply_patch_in(struct call *call, const char *text, const char *folder,
                        struct error *error);
