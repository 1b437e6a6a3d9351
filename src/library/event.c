#include "library/event.h"

#include "base/words.h"

#include <jansson.h>
#include <limits.h>

/* In the order of enum stile_event_kind, and then another way to end. */
#define EVENT_NAMES "denied question granted notice ended failed"

static const char *copy_text(struct arena *arena, const json_t *string)
{
    return json_is_string(string) ? arena_strdup(arena, json_string_value(string)) : "";
}

static const char *const *copy_texts(struct arena *arena, const json_t *array)
{
    const char **texts = arena_alloc(arena, (json_array_size(array) + 1) * sizeof *texts);
    for (size_t i = 0; texts && i < json_array_size(array); i++) {
        texts[i] = copy_text(arena, json_array_get(array, i));
        if (!texts[i])
            return NULL;
    }
    return texts;
}

static int read_object(struct arena *arena, const json_t *object, struct stile_event *event,
                       int *status)
{
    const char *name = json_string_value(json_object_get(object, "event"));
    int kind = name ? words_index(EVENT_NAMES, name) : -1;
    if (kind < 0)
        return 0;
    const json_t *code = json_object_get(object, "status");
    if (kind >= STILE_EVENT_ENDED)
        *status = kind == STILE_EVENT_ENDED && json_is_integer(code)
                      ? (int)(json_integer_value(code) & UCHAR_MAX)
                      : -1;
    event->kind = kind < STILE_EVENT_ENDED ? (enum stile_event_kind)kind : STILE_EVENT_ENDED;
    event->question = (unsigned)json_integer_value(json_object_get(object, "question"));
    event->operation = copy_text(arena, json_object_get(object, "operation"));
    event->target = copy_text(arena, json_object_get(object, "target"));
    event->program = copy_text(arena, json_object_get(object, "program"));
    event->message = copy_text(arena, json_object_get(object, "message"));
    event->remedy = copy_texts(arena, json_object_get(object, "remedy"));
    return event->operation && event->target && event->program && event->message && event->remedy
               ? 1
               : -1;
}

int event_parse(struct arena *arena, const char *packet, struct stile_event *event, int *status)
{
    json_error_t problem;
    json_t *object = json_loads(packet, 0, &problem);
    if (!object)
        return json_error_code(&problem) == json_error_out_of_memory ? -1 : 0;
    event->json = packet;
    int result = read_object(arena, object, event, status);
    json_decref(object);
    return result;
}
