/* Text for a person to read. All that goes through here is escaped. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_RED,
    STYLE_GREEN,
    STYLE_YELLOW,
    STYLE_CYAN,
};

struct screen {
    FILE *stream;
    bool is_terminal, has_colour;
    bool mid_line;
    int sign_width; /* of the sign of life, while it shows */
    long long last_output, last_sign;
};

/* `when` is the value of --color, or NULL. */
void screen_open(struct screen *screen, FILE *stream, const char *when);

/* Keeps line breaks and tabs, and may stop in the middle of a line. */
void screen_write(struct screen *screen, enum style style, const char *text);

/* Exactly one line, with any line break in it spelled out. */
void screen_line(struct screen *screen, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Each line of `text` after `margin`. Past `most` lines, only the first and the last are shown. */
void screen_block(struct screen *screen, enum style style, const char *margin, const char *text,
                  size_t most);

/* Ends a line that was begun, and takes the sign of life away. */
void screen_settle(struct screen *screen);

/* On a terminal that has been quiet for a moment, shows that the wait which began then goes on. */
void screen_show_life(struct screen *screen, long long since_ms);
