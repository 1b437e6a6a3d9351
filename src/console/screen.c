#include "console/screen.h"

#include "base/clock.h"
#include "base/escape.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    QUIET_MS = 300,
    FRAME_MS = 100,
};

void screen_open(struct screen *screen, FILE *stream, const char *when)
{
    const char *refusal = getenv("NO_COLOR");
    const char *kind = getenv("TERM");
    *screen = (struct screen){stream, isatty(fileno(stream)), .last_output = clock_ms()};
    if (when && strcmp(when, "auto") != 0)
        screen->has_colour = strcmp(when, "always") == 0;
    else
        screen->has_colour =
            screen->is_terminal && !(refusal && *refusal) && kind && strcmp(kind, "dumb") != 0;
}

static void begin(struct screen *screen, enum style style)
{
    static const int codes[] = {
        [STYLE_BOLD] = 1,   [STYLE_FAINT] = 2,   [STYLE_RED] = 31,
        [STYLE_GREEN] = 32, [STYLE_YELLOW] = 33, [STYLE_CYAN] = 36,
    };
    if (screen->sign_width)
        (void)fprintf(screen->stream, "\r%*s\r", screen->sign_width, "");
    screen->sign_width = 0;
    if (screen->has_colour && style != STYLE_PLAIN)
        (void)fprintf(screen->stream, "\033[%dm", codes[style]);
}

static void end(struct screen *screen, enum style style, const char *ending)
{
    if (screen->has_colour && style != STYLE_PLAIN)
        (void)fputs("\033[0m", screen->stream);
    (void)fputs(ending, screen->stream);
    (void)fflush(screen->stream);
    screen->last_output = clock_ms();
}

static void put(FILE *stream, const char *text, size_t length)
{
    char *copy = strndup(text, length);
    for (char *rest = copy; rest && *rest;) {
        char *stop = rest + strcspn(rest, "\t\n");
        char separator = *stop;
        *stop = '\0';
        if (separator == '\n' && stop > rest && stop[-1] == '\r')
            stop[-1] = '\0';
        escape_print(stream, rest);
        if (separator)
            (void)fputc(separator, stream);
        rest = stop + (separator != '\0');
    }
    free(copy);
}

void screen_write(struct screen *screen, enum style style, const char *text)
{
    size_t length = strlen(text);
    if (length == 0)
        return;
    begin(screen, style);
    put(screen->stream, text, length);
    end(screen, style, "");
    screen->mid_line = text[length - 1] != '\n';
}

void screen_settle(struct screen *screen)
{
    begin(screen, STYLE_PLAIN);
    end(screen, STYLE_PLAIN, screen->mid_line ? "\n" : "");
    screen->mid_line = false;
}

void screen_line(struct screen *screen, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    screen_settle(screen);
    begin(screen, style);
    escape_print(screen->stream, text);
    end(screen, style, "\n");
    free(text);
}

static const char *next_line(const char *line)
{
    const char *stop = strchrnul(line, '\n');
    return stop + (*stop != '\0');
}

void screen_block(struct screen *screen, enum style style, const char *margin, const char *text,
                  size_t most)
{
    size_t count = 0;
    for (const char *line = text; *line; line = next_line(line))
        count++;
    size_t skipped = count > most ? count - most + 1 : 0;
    size_t index = 0;
    screen_settle(screen);
    for (const char *line = text; *line; line = next_line(line), index++) {
        if (skipped && index == most / 2)
            screen_line(screen, STYLE_FAINT, "%s[... %zu more lines ...]", margin, skipped);
        if (index >= most / 2 && index < most / 2 + skipped)
            continue;
        size_t length = strcspn(line, "\n");
        begin(screen, style);
        (void)fputs(margin, screen->stream);
        put(screen->stream, line, length - (length > 0 && line[length - 1] == '\r'));
        end(screen, style, "\n");
    }
}

void screen_show_life(struct screen *screen, long long since_ms)
{
    long long now = clock_ms();
    if (!screen->is_terminal || screen->mid_line || now - screen->last_output < QUIET_MS ||
        now - screen->last_sign < FRAME_MS)
        return;
    screen->last_sign = now;
    screen->sign_width = fprintf(screen->stream, "\r%c working, %lld s; Ctrl-C stops",
                                 "|/-\\"[now / FRAME_MS % 4], (now - since_ms) / 1000) +
                         (int)sizeof "^C";
    (void)fflush(screen->stream);
}
