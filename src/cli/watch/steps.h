/* The blocks of one run, grouped by their remedy, in bounded memory. */
#pragma once

#include "config/remedy.h"

enum {
    MOST_STEPS = 256,
    MOST_LISTED_PER_STEP = 50,
    MOST_LISTED = 1000, /* beside the first of each step */
};

enum step_state {
    STEP_UNASKED,
    STEP_ASKED,
    STEP_REFUSED,
    STEP_GRANTED,
};

struct step {
    struct remedy remedy;
    const char *text; /* of the remedy */
    enum step_state state;
    struct block *first;
    string_list listed;        /* the targets that have been reported */
    long long denied, omitted; /* blocks in all, and those that have not been reported */
};

/* Set `arena`, and zero the rest. */
struct steps {
    struct arena *arena;
    VECTOR(struct step *) all; /* in the order of their first blocks */
    struct step noise, excess; /* these have no remedy */
    size_t listed;
};

/* Whether taking `wider` makes `remedy` needless, with nothing more to warn of. */
bool remedy_covers(const struct remedy *wider, const struct remedy *remedy);

/* The step that a block belongs to, which may be new, `noise` or `excess`. */
struct step *steps_find(struct steps *steps, struct arena *scratch, const struct block *block,
                        const struct remedy *remedy);

/* Counts a refusal, and says whether to report it. */
bool steps_count(struct steps *steps, struct step *step, const char *target, bool congested);
