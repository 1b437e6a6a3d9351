#include "cli/message.h"

#include "base/escape.h"

#include <limits.h>
#include <stdarg.h>

static struct {
    void (*take)(void *context, const char *text);
    void *context;
} diversion;

void message_divert(void (*take)(void *context, const char *text), void *context)
{
    diversion.take = take;
    diversion.context = context;
}

static void print_line(FILE *stream, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

static void print_line(FILE *stream, const char *format, va_list arguments)
{
    char text[PATH_MAX + sizeof(struct error)];
    (void)vsnprintf(text, sizeof text, format, arguments);
    if (stream == stderr && diversion.take) {
        diversion.take(diversion.context, text);
        return;
    }
    if (stream == stderr)
        (void)fputs("stile: ", stream);
    escape_print(stream, text);
    (void)fputc('\n', stream);
}

void message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, format, arguments);
    va_end(arguments);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout, format, arguments);
    va_end(arguments);
}

void message_each(const string_list *lines)
{
    VECTOR_EACH (line, lines)
        message("%s", *line);
}
