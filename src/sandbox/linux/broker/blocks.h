/* Names what the boundary refuses, in a watched run. Nothing here decides anything, and all of it
 * keeps errno. A call's first block is the one that counts. */
#pragma once

#include "sandbox/linux/broker/calls.h"

void block_note(const struct caller *caller, enum operation operation, const char *target);

/* What a call does with a name. One that would have failed anyway was not blocked. */
enum naming {
    NAMING_MAKES,
    NAMING_MAKES_SPECIAL,
    NAMING_REMOVES,
    NAMING_MOVES,
    NAMING_REPLACES,
};

/* For a call that the broker has not made, or that has failed. Returns `answer`. */
long block_name(const struct broker *broker, const struct caller *caller, const struct place *place,
                enum naming naming, long answer);

/* For a change to a file that the policy does not allow. */
void block_change(const struct broker *broker, const struct caller *caller, int file);

/* For opening such a file to write, which the floor may allow after all. */
void block_opening(const struct broker *broker, const struct caller *caller, int file);

/* For a path that could not be opened: the command's /dev lacks most of the host's devices. */
void block_missing(const struct broker *broker, const struct caller *caller, const char *path);
