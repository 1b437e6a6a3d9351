#include "server/outcome.h"

#include "agent/parameters.h"
#include "cli/json.h"
#include "server/reply.h"

enum {
    /* Of each kind. A further block is still listed if it has a new remedy, up to the second. */
    USUAL_NOTES = 10,
    MOST_NOTES = 50,
};

/* It takes over `note`. */
static bool append(json_t **list, json_t *note)
{
    if (!*list)
        *list = json_array();
    return json_array_append_new(json_array_size(*list) < MOST_NOTES ? *list : NULL, note) == 0;
}

static json_t *step_of(json_t *event)
{
    json_t *step = json_object();
    static const char *const keys[] = {"operation", "target",  "program",
                                       "remedy",    "warning", "message"};
    ARRAY_EACH (key, keys)
        json_object_set(step, *key, json_object_get(event, *key));
    return step;
}

static bool is_repetition(const json_t *blocks, const json_t *event)
{
    JSON_EACH (block, blocks)
        if (json_equal(json_object_get(block, "remedy"), json_object_get(event, "remedy")))
            return json_array_size(blocks) >= USUAL_NOTES;
    return false;
}

void outcome_add(struct outcome_notes *notes, json_t *event)
{
    if (json_text_is(event, "event", "notice"))
        append(&notes->notices, json_incref(json_object_get(event, "message")));
    else if (json_text_is(event, "event", "granted"))
        append(&notes->granted, step_of(event));
    else if (!json_is_true(json_object_get(event, "noise")))
        notes->omitted_blocks +=
            is_repetition(notes->blocks, event) || !append(&notes->blocks, step_of(event));
}

void outcome_add_notice(struct outcome_notes *notes, const char *text)
{
    append(&notes->notices, json_text(text));
}

static json_t *list_of(json_t *notes)
{
    return notes ? json_incref(notes) : json_array();
}

/* The output comes last, so that it can't pass for a line of stile's. */
json_t *outcome_result(const struct outcome_notes *notes, const struct job *job)
{
    AUTO_BUFFER struct buffer text = {0};
    if (job->status < 0) {
        buffer_printf(&text, "not run: %s", job->failure.message);
        return tool_result(buffer_text(&text), NULL, true);
    }
    AUTO_BUFFER struct buffer output = {0};
    excerpt_write(&job->output, JOB_OUTPUT_LIMIT, &output);
    buffer_printf(&text, "Exit code: %d\n", job->status);
    JSON_EACH (step, notes->granted)
        buffer_printf(&text, "Sandbox: %s\n", json_text_at(step, "message"));
    JSON_EACH (block, notes->blocks)
        buffer_printf(&text, "Sandbox: %s\n", json_text_at(block, "message"));
    if (notes->omitted_blocks)
        buffer_printf(&text, "Sandbox: and at least %zu more blocks\n", notes->omitted_blocks);
    JSON_EACH (notice, notes->notices)
        buffer_printf(&text, "Sandbox: %s\n", json_string_value(notice));
    buffer_printf(&text, "Output:\n%s", buffer_text(&output));
    json_t *data =
        json_pack("{si ss so sb so so}", "exit_code", job->status, "output", buffer_text(&output),
                  "blocks", list_of(notes->blocks), "more_blocks", notes->omitted_blocks > 0,
                  "granted", list_of(notes->granted), "notices", list_of(notes->notices));
    if (data && !text.failed && !output.failed)
        return tool_result(buffer_text(&text), data, job->status != 0);
    json_decref(data);
    return NULL;
}

static json_t *steps_schema(const char *description)
{
    json_t *properties =
        json_pack("{so so so so so so}", "operation",
                  parameter_scalar("string", "write, connect, socket or device."), "target",
                  parameter_scalar("string", "A path, or HOST:PORT."), "program",
                  parameter_scalar("string", "What made the call."), "remedy",
                  parameter_strings("The narrowest flags of stile that allow it, if any do."),
                  "warning", parameter_scalar("string", "What else the remedy would allow."),
                  "message", parameter_scalar("string", "All of it in words."));
    return json_pack("{ss so ss}", "type", "array", "items",
                     parameter_object(properties, "message"), "description", description);
}

json_t *outcome_schema(void)
{
    json_t *properties =
        json_pack("{so so so so so so}", "exit_code",
                  parameter_scalar("integer", "124 after a time-out, and 128 plus a fatal signal."),
                  "output", parameter_scalar("string", "Standard output and standard error."),
                  "blocks", steps_schema("What the sandbox refused."), "more_blocks",
                  parameter_scalar("boolean", "Whether some are left out."), "granted",
                  steps_schema("What was blocked, until the user allowed it."), "notices",
                  parameter_strings("stile's other remarks."));
    return parameter_object(properties, "exit_code");
}

void outcome_free(struct outcome_notes *notes)
{
    json_decref(notes->blocks);
    json_decref(notes->granted);
    json_decref(notes->notices);
}
