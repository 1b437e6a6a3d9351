/* Auto-review for `stile sandbox`. The second executable is started at the first question, so a run
 * that is never blocked needs neither it nor a provider. stile stays the command's parent.
 *
 * Its standard input is a socket that has the questions and answers of --control. An answer also
 * has a `message` for the user. */
#pragma once

#include "cli/json.h"
#include "cli/options.h"
#include "cli/watch/question.h"
#include "config/settings.h"

enum {
    REFEREE_PACKET_SIZE = 128 * 1024
};

/* Zero-initialised, it has not been started. */
struct referee {
    pid_t process;
    int socket; /* -1 once it has gone */
};

/* Whether the options and settings leave this run's questions to the reviewer. */
bool referee_is_wanted(const struct options *options, const struct settings *settings);

/* Never waits. If it returns false, no answer will come, and the user has been told why. */
bool referee_ask(struct referee *referee, const struct options *options,
                 const struct settings *settings, const json_t *question);

/* Takes an answer, and shows its message. False if there is none now, or the referee has gone. */
bool referee_receive(struct referee *referee, unsigned *question, enum answer *answer);

void referee_stop(struct referee *referee);
