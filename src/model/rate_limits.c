#include "model/rate_limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char *header_of(struct http_exchange *exchange, const char *start, const char *end)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%s-%s", start, end);
    return http_header(exchange, name);
}

/* Negative if there is none. */
static double number_of(struct http_exchange *exchange, const char *start, const char *end)
{
    const char *text = header_of(exchange, start, end);
    char *rest = NULL;
    double number = text ? strtod(text, &rest) : -1;
    return rest != text && number < 1e15 && number >= 0 ? number : -1;
}

static void describe_quota(struct http_exchange *exchange, const char *unit, struct buffer *lines)
{
    double limit = number_of(exchange, "x-ratelimit-limit", unit);
    double remaining = number_of(exchange, "x-ratelimit-remaining", unit);
    if (limit < 0 || remaining < 0)
        return;
    buffer_printf(lines, "%.0f of %.0f %s left", remaining, limit, unit);
    const char *reset = header_of(exchange, "x-ratelimit-reset", unit);
    if (reset)
        buffer_printf(lines, ", full again in %.20s", reset);
    buffer_add_text(lines, "\n");
}

static void describe_window(struct http_exchange *exchange, const char *window,
                            struct buffer *lines)
{
    double used = number_of(exchange, window, "used-percent");
    double minutes = number_of(exchange, window, "window-minutes");
    time_t reset = (time_t)number_of(exchange, window, "reset-at");
    if (used < 0)
        return;
    buffer_printf(lines, "%.0f%% used", used);
    if (minutes > 0)
        buffer_printf(lines, " of the limit for %.3g hours", minutes / 60);
    struct tm local;
    char when[64];
    if (reset > 0 && localtime_r(&reset, &local) && strftime(when, sizeof when, "%F %R", &local))
        buffer_printf(lines, ", until %s", when);
    buffer_add_text(lines, "\n");
}

void rate_limits_describe(struct http_exchange *exchange, struct buffer *lines)
{
    struct buffer found = {0};
    describe_window(exchange, "x-codex-primary", &found);
    describe_window(exchange, "x-codex-secondary", &found);
    describe_quota(exchange, "requests", &found);
    describe_quota(exchange, "tokens", &found);
    if (!found.bytes)
        return;
    buffer_free(lines);
    *lines = found;
}
