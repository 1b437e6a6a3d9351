#include "state/list.h"

#include "base/file.h"
#include "base/replace.h"
#include "state/record.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEADING "list 1"

enum {
    SIZE_LIMIT = 64 << 20
};

int list_read(struct arena *arena, const char *state, struct list_record *list, struct error *error)
{
    char record[PATH_MAX];
    size_t length = 0;
    const char *text = record_path(record, state, list->kind, list->subject)
                           ? read_file(arena, AT_FDCWD, record, SIZE_LIMIT, &length)
                           : NULL;
    list->items = (string_list){0};
    if (!text || length <= sizeof HEADING || text[length - 1] != '\0' ||
        strcmp(text, HEADING) != 0 || strcmp(text + sizeof HEADING, list->subject) != 0)
        return 0;
    for (const char *item = text + sizeof HEADING + strlen(list->subject) + 1; item < text + length;
         item += strlen(item) + 1)
        if (!VECTOR_PUSH(arena, &list->items, item))
            return error_no_memory(error);
    return 0;
}

void list_write(const char *state, const struct list_record *list)
{
    char record[PATH_MAX];
    char *text = NULL;
    size_t length = 0;
    FILE *stream = record_path(record, state, list->kind, list->subject) && record_prepare(record)
                       ? open_memstream(&text, &length)
                       : NULL;
    if (!stream)
        return;
    (void)fprintf(stream, HEADING "%c%s%c", 0, list->subject, 0);
    VECTOR_EACH (item, &list->items)
        (void)fprintf(stream, "%s%c", *item, 0);
    bool complete = !ferror(stream);
    if (fclose(stream) == 0 && complete)
        (void)replace_file(record, text, length, true);
    free(text);
}
