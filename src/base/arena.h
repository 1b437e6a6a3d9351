/* Memory that is freed all at once, and arrays that grow in it. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

/* Zero-initialised means empty. */
struct arena {
    struct arena_block *newest;
};

/* These return NULL when memory has run out. New memory is zeroed. */
void *arena_alloc(struct arena *arena, size_t size);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

void arena_free(struct arena *arena);

// NOLINTBEGIN(bugprone-macro-parentheses): names and types can't be put in parentheses
#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define ARRAY_EACH(item, array)                                                                    \
    for (__typeof__(&(array)[0]) item = (array); (item) < (array) + ARRAY_LENGTH(array); (item)++)

/* Zero-initialised means empty. Growing may move the items. */
#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define VECTOR_EACH(item, vector)                                                                  \
    for (__typeof__((vector)->items[0]) *item = (vector)->items;                                   \
         (item) && (item) < (vector)->items + (vector)->count; (item)++)

// NOLINTEND(bugprone-macro-parentheses)

/* Appends the value; false when memory has run out. */
#define VECTOR_PUSH(arena, vector, ...)                                                            \
    (arena_reserve(arena, &(vector)->items, &(vector)->capacity, (vector)->count,                  \
                   sizeof(__typeof__(*(vector)->items))) &&                                        \
     ((vector)->items[(vector)->count++] = (__VA_ARGS__), true))

/* Makes room for one more item in the array whose pointer is at `items_pointer`. */
bool arena_reserve(struct arena *arena, void *items_pointer, size_t *capacity, size_t count,
                   size_t item_size);

typedef VECTOR(const char *) string_list;
