/* Puts a question on a terminal that an untrusted command has been using. */
#pragma once

/* The first three are in the order of ANSWER_NAMES. */
enum answer {
    ANSWER_NO,
    ANSWER_YES,
    ANSWER_ALWAYS,
    ANSWER_STOP, /* no, and ask nothing more */
};

#define ANSWER_NAMES "no yes always"

/* The command must be frozen, and stile be the foreground, with all signals blocked. `text` is
 * escaped already. `timeout_ms` is as for poll. The terminal's modes are put back afterwards. */
enum answer question_ask(int terminal, const char *text, int timeout_ms);
