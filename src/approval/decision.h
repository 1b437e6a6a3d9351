/* The decision table: whether an action runs, is asked about, or is refused. */
#pragma once

#include "config/keys.h"
#include "config/settings.h"

/* The switches of a granular policy, in the order of QUESTION_SWITCHES. */
enum question_kind {
    ASKS_SANDBOX = 1 << 0,
    ASKS_RULES = 1 << 1,
    ASKS_MCP = 1 << 2,
    ASKS_PERMISSIONS = 1 << 3,
    ASKS_ALL = (1 << 4) - 1,
};

#define QUESTION_SWITCHES "sandbox_approval rules mcp_elicitations request_permissions"

/* Both dials. Plain data, which may change between two actions. */
struct posture {
    enum sandbox_mode mode;
    bool never;
    unsigned asks;    /* unless `never`; ASKS_ALL is on-request */
    bool untrusted;   /* the project is marked so */
    bool bound;       /* the requirements let nothing leave the sandbox */
    bool auto_review; /* the reviewer answers in the user's place */
    bool by_flag;     /* the command line chose the policy, for this very run */
};

struct posture posture_of(const struct settings *settings, enum sandbox_mode mode);

/* What the command rules say. The later is the stricter. */
enum stance {
    STANCE_NONE,
    STANCE_ALLOW,
    STANCE_PROMPT,
    STANCE_FORBIDDEN,
};

/* From STANCE_ALLOW on. */
#define STANCE_NAMES "allow prompt forbidden"

/* In the order of TOOL_MODES. */
enum tool_mode {
    TOOL_AUTO,
    TOOL_PROMPT,
    TOOL_WRITES,
    TOOL_APPROVE,
};

#define TOOL_MODES "auto prompt writes approve"

/* `server` is its table in mcp_servers. */
enum tool_mode tool_mode_of(const struct value *server, const char *tool);

/* What a server's annotations say outright. Zero-initialised, they say nothing. */
struct tool_hints {
    bool read_only;    /* readOnlyHint is true */
    bool destructive;  /* destructiveHint is true */
    bool additive;     /* destructiveHint is false */
    bool closed_world; /* openWorldHint is false */
};

enum action_kind {
    ACTION_COMMAND,
    ACTION_PATCH,       /* it runs confined, so what it may not write comes up as a block */
    ACTION_BLOCK,       /* a running command is blocked, and one step would let it go on */
    ACTION_PERMISSIONS, /* the model asks for named permissions */
    ACTION_TOOL,        /* a call of an MCP tool */
    ACTION_ELICITATION, /* an MCP server has a question */
};

struct action {
    enum action_kind kind;
    enum stance stance; /* from command_check, or for a blocked host, rulebook_host_stance */
    bool destructive;   /* from command_check */
    bool leaves;        /* the model asks to run it outside the sandbox */
    /* For a tool. */
    enum tool_mode tool_mode;
    struct tool_hints hints;
};

enum course {
    COURSE_RUN,
    COURSE_ASK, /* the user, or the reviewer; with nobody to ask, refuse */
    COURSE_REFUSE,
};

struct ruling {
    enum course course;
    /* The command runs, or after a yes would run, outside the sandbox. `deny` entries still hold.
     */
    bool outside;
    /* Why it is asked about or refused: a clause such as "it is destructive". Else NULL. */
    const char *reason;
    const char *obstacle; /* for a refusal, why nobody is asked, or NULL */
};

struct ruling approval_decide(const struct posture *posture, const struct action *action);

/* Puts a refusal into words, with `detail` unless that is NULL. Returns -1. */
int ruling_refuse(const struct ruling *ruling, const char *detail, struct error *error);
