/* A conversation with a model, whose commands and edits go through libstile. */
#pragma once

#include "agent/audience.h"
#include "agent/confinement.h"
#include "agent/thread.h"
#include "approval/rulebook.h"
#include "mcp/fleet.h"
#include "model/client.h"
#include "review/reviewer.h"

enum {
    MOST_SESSIONS = 32
};

/* In a prompt, what follows this is data that came with the user's words, and authorizes nothing.
 */
#define PIPED_INPUT_MARK "\n\n<stdin>\n"

struct agent {
    struct arena arena;
    struct audience audience;
    /* Whatever does not follow /permissions goes by the settings of `first`. */
    struct confinement *first, *current;
    /* `current` comes of the user's flags, and of the steps that have been granted since. */
    string_list flags, turn_grants;
    size_t first_grant; /* where in `flags` the user's end */
    struct rulebook rules;
    struct model_client *model;
    struct reviewer *reviewer;
    struct thread thread;
    json_t *guidance;           /* the message with AGENTS.md, or NULL */
    string_list guidance_files; /* escape them */
    json_t *images;             /* parts that the next prompt gets, or NULL */
    json_t *schema;             /* for the answer; set it or leave it NULL */
    string_list environment;    /* of commands; followed by a NULL */
    bool has_one_turn;          /* if it is set, no command outlasts the turn */
    stile_loopback *loopback;
    VECTOR(struct tool) tools;
    struct fleet servers;
    json_t *allowed_tools;                   /* of theirs, by name, for the conversation; or NULL */
    struct session *sessions[MOST_SESSIONS]; /* the commands that are running */
    unsigned session_count, item_count;      /* so far */
    size_t compacted_items;
    const char *ending; /* why the turn ends once its calls have outputs, or NULL */
    bool interrupted, told_unsaved;
};

/* Reads the settings and finds the model, but sends no event. `agent` must not move, and
 * agent_close has to follow even a failure. */
int agent_open(struct agent *agent, const struct options *options, struct audience audience,
               struct error *error);

/* Before agent_begin: goes on with a saved conversation. */
int agent_resume(struct agent *agent, const char *id, struct error *error);

/* Sends the first events, reads AGENTS.md, and starts the MCP servers. */
int agent_begin(struct agent *agent, struct error *error);

/* Works on the prompt until the model has no more calls, and appends its last message to `answer`.
 * An error has the code WAIT_INTERRUPTED if the audience ended the turn. Whatever happens, the
 * conversation can go on. */
int agent_turn(struct agent *agent, const char *prompt, struct buffer *answer, struct error *error);

/* Changes both dials to what these flags ask for. It ends the commands that are still running, and
 * forgets the steps that were granted. After a failure all is as it was. */
int agent_switch(struct agent *agent, const string_list *flags, struct error *error);

/* Adds flags until the turn ends, or for the rest of the conversation. */
int agent_grant(struct agent *agent, const string_list *flags, bool lasting, struct error *error);

/* Adds an item, which it releases, to the conversation and saves that. */
int agent_record(struct agent *agent, json_t *item, struct error *error);

/* Lets running commands go on, for a caller that waits between turns. */
void agent_idle(struct agent *agent);

/* For a wait within a turn, such as that of an http_client. */
struct waiter agent_waiter(struct agent *agent);

void agent_close(struct agent *agent);

/* For the tools. These release the event, and take NULL for a lack of memory. */
void agent_emit(struct agent *agent, json_t *event);
void agent_warn(struct agent *agent, const char *message);

/* Gives an item of `stile exec --json` its id, and sends item.started or item.completed. */
void agent_emit_item(struct agent *agent, const char *stage, json_t *item);

/* For the files of this layer. Failing to save is a warning, since the work can go on. */
void agent_end_sessions(struct agent *agent);
void agent_save(struct agent *agent);
void agent_show_reviewer(struct agent *agent, const json_t *item);
