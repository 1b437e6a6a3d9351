#include "cli/watch/steps.h"

#include "base/path.h"
#include "policy/noise.h"

#include <string.h>

bool remedy_covers(const struct remedy *wider, const struct remedy *remedy)
{
    bool warned =
        !remedy->warning || (wider->warning && strcmp(wider->warning, remedy->warning) == 0);
    return warned && wider->path && remedy->path && path_within(remedy->path, wider->path);
}

static bool keep(struct arena *arena, const char **text)
{
    return !*text || (*text = arena_strdup(arena, *text));
}

static struct step *add(struct steps *steps, const struct block *block, const struct remedy *remedy,
                        const char *text)
{
    struct arena *arena = steps->arena;
    struct step *step = arena_alloc(arena, sizeof *step);
    struct block *first = arena_alloc(arena, sizeof *first);
    if (!step || !first)
        return NULL;
    *first = *block;
    *step = (struct step){*remedy, text, .first = first};
    struct remedy *kept = &step->remedy;
    kept->flags = (string_list){0};
    VECTOR_EACH (flag, &remedy->flags)
        if (!VECTOR_PUSH(arena, &kept->flags, *flag) ||
            !keep(arena, &kept->flags.items[kept->flags.count - 1]))
            return NULL;
    const char **texts[] = {&step->text,  &kept->rule, &kept->origin,
                            &kept->words, &kept->path, &kept->warning};
    ARRAY_EACH (each, texts)
        if (!keep(arena, *each))
            return NULL;
    return VECTOR_PUSH(arena, &steps->all, step) ? step : NULL;
}

struct step *steps_find(struct steps *steps, struct arena *scratch, const struct block *block,
                        const struct remedy *remedy)
{
    if (block_is_noise(block))
        return &steps->noise;
    const char *text = remedy_text(scratch, remedy, NULL);
    if (!text)
        return &steps->excess;
    VECTOR_EACH (each, &steps->all) {
        struct step *step = *each;
        bool covers = step->state != STEP_GRANTED && remedy_covers(&step->remedy, remedy);
        if (covers || (step->first->operation == block->operation && strcmp(step->text, text) == 0))
            return step;
    }
    struct step *step = steps->all.count < MOST_STEPS ? add(steps, block, remedy, text) : NULL;
    return step ? step : &steps->excess;
}

static bool is_worth_listing(const struct steps *steps, const struct step *step, const char *target)
{
    if (step->listed.count == MOST_LISTED_PER_STEP ||
        (step->listed.count && steps->listed >= MOST_LISTED))
        return false;
    VECTOR_EACH (listed, &step->listed)
        if (strcmp(*listed, target) == 0)
            return false;
    return true;
}

bool steps_count(struct steps *steps, struct step *step, const char *target, bool congested)
{
    bool listed = !congested && is_worth_listing(steps, step, target) &&
                  keep(steps->arena, &target) && VECTOR_PUSH(steps->arena, &step->listed, target);
    step->denied++;
    step->omitted += !listed;
    steps->listed += listed;
    return listed;
}
