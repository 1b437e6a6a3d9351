/* What `stile`, `stile resume` and `stile exec` do alike before a conversation. */
#pragma once

#include "agent/agent.h"

/* Each of these first two has said what is wrong if it returns false. */
bool opening_check_colour(const struct options *options);

struct invocation {
    const char *id;     /* of the conversation to go on with, or NULL */
    const char *prompt; /* or NULL */
};

/* Reads the operands from the `first` on. With `resumes` they are [ID] [PROMPT], else [PROMPT]. */
bool opening_read_operands(const struct options *options, size_t first, bool resumes,
                           struct invocation *invocation);

/* Trusts the project, or marks it as untrusted. */
int opening_record_trust(struct arena *arena, const struct options *options, bool trusted,
                         struct error *error);

/* Up to `most` conversations of the working folder. It is an error if there is none. */
int opening_list_saved(struct agent *agent, size_t most, saved_threads *saved, struct error *error);

/* Goes on with the conversation that the id or --last names, if there is either. */
int opening_resume(struct agent *agent, const struct options *options, const char *id,
                   struct error *error);
