#include "config/settings.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MOST_REMARKS = 100
};

int settings_tolerate(struct settings *settings, string_list *list, struct error *error)
{
    if (list->count > MOST_REMARKS)
        return 0;
    const char *text = list->count == MOST_REMARKS ? "further remarks are left out"
                                                   : arena_strdup(settings->arena, error->message);
    return text && VECTOR_PUSH(settings->arena, list, text) ? 0 : error_no_memory(error);
}

int settings_notice(struct settings *settings, const struct value *about, struct error *error,
                    const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (about)
        value_wrap(error, about);
    return settings_tolerate(settings, &settings->notices, error);
}
