#include "cli/message.h"

#include "base/escape.h"

#include <stdarg.h>

void message(const char *format, ...)
{
    char text[2 * sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    (void)fputs("stile: ", stderr);
    escape_print(stderr, text);
    (void)fputc('\n', stderr);
}

void message_each(const string_list *lines)
{
    VECTOR_EACH (line, lines)
        message("%s", *line);
}
