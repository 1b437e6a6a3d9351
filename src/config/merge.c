#include "config/merge.h"

#include <limits.h>
#include <string.h>

static bool merge_into(struct arena *arena, struct value *merged, const struct value *lower,
                       const struct value *higher, unsigned depth)
{
    *merged = *higher;
    if (!lower)
        return true;
    if (depth == 0 || lower->type != VALUE_TABLE || higher->type != VALUE_TABLE) {
        merged->overridden = lower;
        return true;
    }
    merged->overridden = lower->overridden;
    merged->count = 0;
    merged->items = arena_alloc(arena, ((size_t)lower->count + higher->count) * sizeof *merged);
    if (!merged->items)
        return false;
    for (unsigned low = 0, high = 0; low < lower->count || high < higher->count;) {
        int order = low == lower->count ? 1 : -1;
        if (low < lower->count && high < higher->count)
            order = strcmp(lower->items[low].key, higher->items[high].key);
        struct value *item = &merged->items[merged->count++];
        if (order < 0)
            *item = lower->items[low++];
        else if (order > 0)
            *item = higher->items[high++];
        else if (!merge_into(arena, item, &lower->items[low++], &higher->items[high++], depth - 1))
            return false;
    }
    return true;
}

struct value *merge_to_depth(struct arena *arena, const struct value *lower,
                             const struct value *higher, unsigned depth)
{
    struct value *merged = arena_alloc(arena, sizeof *merged);
    return merged && merge_into(arena, merged, lower, higher, depth) ? merged : NULL;
}

struct value *merge_values(struct arena *arena, const struct value *lower,
                           const struct value *higher)
{
    return merge_to_depth(arena, lower, higher, UINT_MAX);
}
