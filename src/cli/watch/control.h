/* The socket of --control, over which libstile follows a run. One packet is one JSON object. */
#pragma once

#include "cli/json.h"
#include "cli/watch/question.h"

struct control {
    int socket;
    int poller;      /* readable when control_receive has work */
    json_t *backlog; /* the texts that the peer has had no room for */
    size_t backlog_size;
    bool closed; /* the peer wants the run to end, but may still read */
    bool broken; /* nothing can be sent */
};

/* `number` is the option's value. From then on no command inherits the descriptor, and messages
 * become notices. */
int control_open(struct control *control, const char *number, struct error *error);

/* Never waits. */
void control_send(struct control *control, const json_t *event);

/* Whether only events that matter should still be sent. */
bool control_is_congested(const struct control *control);

/* Sends what there is room for, and takes the next answer; false if there is none now. */
bool control_receive(struct control *control, unsigned *question, enum answer *answer);

/* Sends the last event, which it releases, and waits until the peer has room for all. */
void control_finish(struct control *control, json_t *last);

/* False if the packet names no question. An answer that is not understood is a no. */
bool control_parse_answer(const char *packet, size_t length, unsigned *question,
                          enum answer *answer);
