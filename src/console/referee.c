#include "console/referee.h"

#include "cli/watch/referee.h"
#include "config/load.h"
#include "model/client.h"
#include "model/lenient.h"
#include "review/reviewer.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LONGEST_TEXT = 2000
};

struct session {
    const struct options *options;
    const struct settings *settings;
    struct reviewer *reviewer; /* NULL if there is none, or it is asked no more */
};

static bool stile_is_there(void *context)
{
    (void)context;
    return poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, 0) <= 0;
}

static void reply(const json_t *question, bool allows, const char *text)
{
    AUTO_JSON json_t *object =
        json_pack("{sO* ss so}", "question", json_object_get(question, "question"), "answer",
                  allows ? "yes" : "no", "message", lenient_string(text));
    char *packet = json_dumps(object, JSON_COMPACT);
    /* Without an answer the command would wait for ever; without a referee it is refused. */
    if (!packet || send(STDIN_FILENO, packet, strlen(packet), MSG_NOSIGNAL) < 0)
        (void)shutdown(STDIN_FILENO, SHUT_RDWR);
    free(packet);
}

static json_t *command_of(const struct options *options)
{
    json_t *words = json_array();
    VECTOR_EACH (word, &options->operands)
        json_array_append_new(words, lenient_string(*word));
    return words;
}

static json_t *action_of(const struct session *session, const json_t *question)
{
    json_t *action =
        json_pack("{ss so so}", "kind", "widen the sandbox of a running command", "command",
                  command_of(session->options), "cwd", lenient_string(session->settings->cwd.real));
    static const char *const keys[][2] = {{"program", "blocked_program"},
                                          {"operation", "blocked_operation"},
                                          {"target", "blocked_target"},
                                          {"rule", "blocked_by"},
                                          {"remedy", "step"},
                                          {"warning", "warning"}};
    ARRAY_EACH (key, keys)
        json_object_set(action, (*key)[1], json_object_get(question, (*key)[0]));
    return action;
}

static void answer(struct session *session, const json_t *question)
{
    static const char *const verbs[] = {[REVIEW_ALLOWED] = "allowed",
                                        [REVIEW_DENIED] = "denied",
                                        [REVIEW_FAILED] = "could not judge"};
    AUTO_JSON json_t *action = action_of(session, question);
    AUTO_BUFFER struct buffer step = {0};
    JSON_EACH (flag, json_object_get(question, "remedy"))
        buffer_printf(&step, "%s%s", step.length ? " " : "", json_string_value(flag));
    struct review review = reviewer_review(
        session->reviewer,
        &(struct review_request){action, buffer_text(&step), "the sandbox blocked it", NULL});
    AUTO_BUFFER struct buffer text = {0};
    buffer_printf(&text, "auto-review %s %.*s: %.*s%s", verbs[review.outcome], LONGEST_TEXT,
                  buffer_text(&step), LONGEST_TEXT, review.rationale,
                  review.ends_turn ? " (After so many denials, it is asked no more.)" : "");
    reply(question, review.outcome == REVIEW_ALLOWED, buffer_text(&text));
    if (review.ends_turn)
        session->reviewer = NULL;
}

static void serve(struct session *session)
{
    static char packet[REFEREE_PACKET_SIZE];
    for (ssize_t length = 0; (length = recv(STDIN_FILENO, packet, sizeof packet, 0)) > 0;) {
        AUTO_JSON json_t *question = json_loadb(packet, (size_t)length, 0, NULL);
        if (!question)
            return;
        if (session->reviewer)
            answer(session, question);
        else
            reply(question, false, "");
    }
}

int run_referee(struct arena *arena, const struct options *options, struct error *error)
{
    struct settings settings;
    struct model_client *client =
        settings_load(arena, &options->request, &settings, error) < 0
            ? NULL
            : model_client_new(&settings, (struct waiter){.tick = stile_is_there}, error);
    if (!client)
        return error_wrap(error, "auto-review is not available");
    struct reviewer *reviewer = reviewer_new(&settings, client);
    if (reviewer) {
        reviewer_note(reviewer, EVIDENCE_USER,
                      "I started the command that the action names, in its cwd. Allow only what "
                      "such a command needs for its ordinary work. A step is a flag of the sandbox "
                      "that opens a folder, a file, a host, a socket or a device.");
        serve(&(struct session){options, &settings, reviewer});
    }
    reviewer_free(reviewer);
    model_client_free(client);
    return reviewer ? EXIT_SUCCESS : error_no_memory(error);
}
