#include "agent/caution.h"

#include "base/path.h"
#include "base/words.h"
#include "config/remedy.h"
#include "sandbox/resolve.h"

#include <string.h>

static const char *warn_of_reading(const struct advisor *advisor, const char *path)
{
    struct remedy remedy = {0};
    VECTOR_EACH (rule, advisor->rules)
        if (!remedy.warning && rule->kind == RULE_HIDE &&
            (path_within(path, rule->path) || path_within(rule->path, path)))
            (void)remedy_for_reading(advisor, rule->path, &remedy);
    return remedy.warning;
}

static const char *warn_of(const struct advisor *advisor, const char *flag, const char *value)
{
    if (words_contain("--add-dir --allow-write", flag))
        return remedy_warn_of_writing(advisor, value);
    if (strcmp(flag, "--allow-read") == 0)
        return warn_of_reading(advisor, value);
    static const enum operation operations[] = {OPERATION_CONNECT, OPERATION_SOCKET,
                                                OPERATION_DEVICE};
    int index = words_index("--allow-domain --allow-socket --allow-device", flag);
    if (index < 0)
        return NULL;
    struct block block = {.operation = operations[index]};
    struct remedy remedy = {0};
    bool known = path_copy(block.target, value) && remedy_for_block(advisor, &block, &remedy);
    return known && remedy.flags.count && strcmp(remedy.flags.items[0], flag) == 0 ? remedy.warning
                                                                                   : NULL;
}

int caution_write(struct arena *arena, const struct confinement *confinement,
                  const string_list *flags, struct buffer *text, struct error *error)
{
    struct resolved resolved = {0};
    if (resolve_policy(arena, &confinement->boundary.policy, &resolved, error) < 0)
        return -1;
    struct advisor advisor = {arena, &confinement->settings, &confinement->boundary,
                              &resolved.rules, &resolved.git_rules};
    for (size_t i = 1; i < flags->count; i++) {
        const char *warning = warn_of(&advisor, flags->items[i - 1], flags->items[i]);
        if (warning)
            buffer_printf(text, "%s%s (%s)", text->length ? "; " : "be careful with ",
                          flags->items[i], warning);
    }
    return text->failed ? error_no_memory(error) : 0;
}
