/* A command that runs through libstile, with its output and its events collected. It knows nothing
 * of conversations. */
#pragma once

#include "agent/excerpt.h"
#include "base/json.h"

#include <limits.h>
#include <stile.h>
#include <sys/types.h>

enum {
    JOB_OUTPUT_LIMIT = 40000,  /* bytes, as in Codex */
    JOB_SCRIPT_LIMIT = 128000, /* the kernel's limit on one argument */
};

struct job {
    stile_process *process;
    int fd; /* of its output; with a terminal, of its input too */
    bool has_terminal;
    bool is_silent;        /* nothing holds the other end any more */
    struct excerpt output; /* both streams */
    /* The events that nobody has taken yet, as --report has them. A question, which also has its
     * number as "question", waits for stile_answer. Of a flood of blocks, the first are kept. */
    json_t *events;
    bool ended;
    int status; /* then as stile_wait gave it; if that is -1, see `failure` */
    struct error failure;
};

/* What runs a model's script, after -c. */
const char *job_shell(void);

/* Where a command starts, which is never a root. `given` is the argument `name`, and may be NULL.
 */
int job_find_folder(const char *name, const char *base, const char *given, char real[PATH_MAX],
                    struct error *error);

/* It sets the command's stdio. With STILE_TERMINAL that is a new terminal. Otherwise standard input
 * has `input`, which may be NULL. */
int job_start(struct job *job, const stile_policy *policy, struct stile_command command,
              const char *input, struct error *error);

/* Takes in what is there, after waiting up to `wait_ms` for something. A signal ends the wait. */
void job_advance(struct job *job, int wait_ms);

/* The oldest event, to be released; or NULL. */
json_t *job_take_event(struct job *job);

/* Types at its terminal without waiting. Returns how many bytes there was room for, or -1. */
ssize_t job_type(struct job *job, const char *text, size_t length);

/* Ends all that it started, and takes in the rest. */
void job_kill(struct job *job);

/* It takes a job that failed to start, too. */
void job_free(struct job *job);
