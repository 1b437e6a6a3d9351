#include "server/question.h"

#include "agent/excerpt.h"
#include "base/words.h"
#include "cli/json.h"

#define FIELD "allow"
/* From CONSENT_NO on. */
#define CHOICES "no once session always"

enum {
    COMMAND_EXCERPT = 400
};

static bool user_may_answer(const struct settings *settings)
{
    const struct value *allowed = value_get(settings->requirements, "allowed_approvals_reviewers");
    VALUE_EACH (reviewer, allowed)
        if (value_is(reviewer, "user"))
            return true;
    return !allowed;
}

struct ruling question_rule(const struct server *server, struct client client,
                            const struct action *action)
{
    struct action confined = *action;
    if (confined.stance == STANCE_ALLOW)
        confined.stance = STANCE_NONE;
    struct ruling ruling = approval_decide(&server->confinement->posture, &confined);
    if (ruling.course != COURSE_ASK)
        return ruling;
    if (!client.shows_forms)
        ruling.obstacle = "this client can't ask its user (it lacks elicitation)";
    else if (!user_may_answer(&server->confinement->settings))
        ruling.obstacle = "the requirements let only auto-review answer";
    if (ruling.obstacle)
        ruling.course = COURSE_REFUSE;
    return ruling;
}

static void add_escaped(struct buffer *text, const char *before, const char *untrusted)
{
    AUTO_JSON json_t *escaped = json_text(untrusted);
    text->failed |= !escaped;
    if (json_is_string(escaped))
        buffer_printf(text, "%s%s", before, json_string_value(escaped));
}

/* It always has a field, as a client may accept an empty form without showing it. */
static json_t *form(const struct buffer *message, json_t *choices, const char *description)
{
    json_t *field = json_pack("{ss ss ss so ss}", "type", "string", "title", "Allow it?",
                              "description", description, "enum", choices, "default", "once");
    return json_pack("{ss s{ss s{so}}}", "message", message->failed ? NULL : message->bytes,
                     "requestedSchema", "type", "object", "properties", FIELD, field);
}

json_t *question_about_start(const char *subject, const char *folder, const char *reason,
                             const char *detail)
{
    AUTO_BUFFER struct buffer text = {0};
    buffer_printf(&text, "stile asks before this runs, as %s", reason);
    add_escaped(&text, ": ", detail);
    add_escaped(&text, "\nFolder: ", folder);
    add_escaped(&text, "\n", subject);
    return form(&text, json_pack("[ss]", "once", "no"), "A yes does not widen the sandbox.");
}

json_t *question_about_block(const json_t *event, const char *command)
{
    AUTO_BUFFER struct buffer ends = {0};
    AUTO_BUFFER struct buffer text = {0};
    excerpt_of(command ? command : "a patch", COMMAND_EXCERPT, &ends);
    buffer_printf(&text, "stile %s", json_text_at(event, "message"));
    add_escaped(&text, "\nWaiting for your answer: ", buffer_text(&ends));
    return form(&text, json_pack("[ssss]", "once", "session", "always", "no"),
                "once: for this command; session: until this server ends; always: in this project");
}

enum consent question_read_answer(const json_t *form, const json_t *result)
{
    const json_t *schema = json_object_get(form, "requestedSchema");
    const json_t *field = json_object_get(json_object_get(schema, "properties"), FIELD);
    const json_t *content = json_object_get(result, "content");
    const json_t *chosen = json_object_get(content, FIELD);
    if (!json_text_is(result, "action", "accept"))
        return json_text_is(result, "action", "decline") ? CONSENT_NO : CONSENT_STOP;
    /* Other content may be meant as a no. */
    if (!content || json_is_null(content) ||
        (json_is_object(content) && !json_object_size(content)))
        chosen = json_object_get(field, "default");
    JSON_EACH (choice, json_object_get(field, "enum"))
        if (json_equal(choice, chosen))
            return CONSENT_NO + (unsigned)words_index(CHOICES, json_string_value(choice));
    return CONSENT_NO;
}
