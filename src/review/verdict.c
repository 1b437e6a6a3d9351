#include "review/verdict.h"

#include "base/buffer.h"
#include "base/json.h"
#include "base/words.h"

#include <strings.h>

enum {
    MOST_BRACES = 64,
    RISK_CRITICAL = 3,
};

static int index_in_any_case(const char *words, const json_t *value)
{
    char word[WORD_SIZE];
    for (int i = 0; json_is_string(value) && words_next(&words, word); i++)
        if (strcasecmp(word, json_string_value(value)) == 0)
            return i;
    return -1;
}

/* Keeps the one object that has an outcome, and all of the text around it. */
static int find_object(const char *text, json_t **found, struct buffer *prose, struct error *error)
{
    const char *rest = text;
    unsigned count = 0;
    for (const char *brace = text; (brace = strchr(brace, '{'));) {
        json_error_t end;
        AUTO_JSON json_t *object =
            json_loads(brace, JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &end);
        bool is_verdict = json_object_get(object, "outcome") != NULL;
        if (++count > MOST_BRACES || (is_verdict && *found && !json_equal(object, *found)))
            return error_set(error, "the answer has more than one verdict");
        if (is_verdict) {
            json_decref(*found);
            *found = json_incref(object);
            buffer_add(prose, rest, (size_t)(brace - rest));
            rest = brace + end.position;
        }
        brace += object ? end.position : 1;
    }
    buffer_add_text(prose, rest);
    if (prose->failed)
        return error_no_memory(error);
    return *found ? 0 : error_set(error, "the answer has no verdict");
}

/* An "allow" may only be quoted from the evidence, in a refusal that is not well formed. */
static bool objects(const char *prose)
{
    const char *words = "\"outcome\" deny denie refus reject critical";
    for (char word[WORD_SIZE]; words_next(&words, word);)
        if (strcasestr(prose, word))
            return true;
    return false;
}

/* Local servers may pass on a model's reasoning in front of its answer. */
static const char *skip_reasoning(const char *text)
{
    static const char opening[] = "<think>";
    static const char closing[] = "</think>";
    if (strncmp(text + strspn(text, " \r\n"), opening, strlen(opening)) != 0)
        return text;
    const char *end = strstr(text, closing);
    return end ? end + strlen(closing) : "";
}

int verdict_parse(struct arena *arena, const char *text, struct verdict *verdict,
                  struct error *error)
{
    *verdict = (struct verdict){0};
    text = skip_reasoning(text);
    if (strlen(text) > VERDICT_SIZE_LIMIT)
        return error_set(error, "the answer is too long for a verdict");
    AUTO_JSON json_t *object = NULL;
    AUTO_BUFFER struct buffer prose = {0};
    if (find_object(text, &object, &prose, error) < 0)
        return -1;
    int outcome = index_in_any_case("allow deny", json_object_get(object, "outcome"));
    const json_t *level = json_object_get(object, "risk_level");
    int risk = level && !json_is_null(level) ? index_in_any_case(RISK_LEVELS, level) : 0;
    if (outcome < 0 || (outcome == 0 && risk < 0))
        return error_set(error, "the verdict has an unknown %s",
                         outcome < 0 ? "outcome" : "risk_level");
    if (outcome == 0 && objects(buffer_text(&prose)))
        return error_set(error, "the text around the verdict may contradict it");
    const char *rationale = json_text_at(object, "rationale");
    bool overruled = outcome == 0 && risk == RISK_CRITICAL;
    verdict->rationale = arena_printf(arena, "%s%s", overruled ? "Critical risk. " : "",
                                      *rationale ? rationale : "No reason was given.");
    if (!verdict->rationale)
        return error_no_memory(error);
    verdict->allows = outcome == 0 && !overruled;
    return 0;
}
