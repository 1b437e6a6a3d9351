#include "review/evidence.h"

#include "base/buffer.h"
#include "base/words.h"
#include "model/lenient.h"

/* In the order of enum evidence_kind. */
#define SOURCES "user document assistant tool_call tool_result"

/* In bytes. */
enum {
    LONGEST_AUTHORITY = 16000,
    LONGEST_OTHER = 4000,
    BUDGET = 48000, /* for each of the two classes */
    ENTRY_COST = 200,
};

static json_t *shorten(const char *text, size_t limit)
{
    size_t length = strlen(text);
    if (length <= limit)
        return lenient_string(text);
    AUTO_BUFFER struct buffer cut = {0};
    buffer_add(&cut, text, limit / 2);
    buffer_printf(&cut, "\n[%zu bytes cut]\n%s", length - limit, text + length - limit / 2);
    return cut.failed ? NULL : lenient_string(cut.bytes);
}

static enum evidence_kind kind_of(const json_t *entry)
{
    return (enum evidence_kind)words_index(SOURCES, json_text_at(entry, "from"));
}

static bool authorizes(enum evidence_kind kind)
{
    return kind == EVIDENCE_USER;
}

/* Keeps the newest entries of that class, and the user's first, which is usually the task. */
static void trim(struct evidence *evidence, bool authority)
{
    size_t first = 0;
    while (first < json_array_size(evidence->entries) &&
           kind_of(json_array_get(evidence->entries, first)) != EVIDENCE_USER)
        first++;
    size_t total = 0;
    for (size_t i = json_array_size(evidence->entries); i-- > 0;) {
        const json_t *entry = json_array_get(evidence->entries, i);
        if (authorizes(kind_of(entry)) != authority || i == first)
            continue;
        total += ENTRY_COST + json_string_length(json_object_get(entry, "text"));
        if (total > BUDGET && json_array_remove(evidence->entries, i) == 0)
            evidence->omitted++;
    }
}

void evidence_add(struct evidence *evidence, enum evidence_kind kind, const char *text)
{
    if (!evidence->entries)
        evidence->entries = json_array();
    char source[WORD_SIZE];
    json_t *entry = json_pack("{ss so}", "from", words_at(SOURCES, kind, source), "text",
                              shorten(text, authorizes(kind) ? LONGEST_AUTHORITY : LONGEST_OTHER));
    evidence->omitted += json_array_append_new(evidence->entries, entry) < 0;
    trim(evidence, authorizes(kind));
}

char *evidence_present(const struct evidence *evidence, const struct review_request *request)
{
    const char *justification = request->justification;
    AUTO_JSON json_t *document = json_pack(
        "{sO* sI so so* sO}", "transcript", evidence->entries, "omitted_entries", evidence->omitted,
        "reason", lenient_string(request->reason ? request->reason : ""), "justification",
        justification ? shorten(justification, LONGEST_OTHER) : NULL, "action", request->action);
    return json_dumps(document, JSON_INDENT(1));
}
