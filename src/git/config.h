/* The syntax of git's configuration files. */
#pragma once

/* The strings point into the parsed text. */
struct git_setting {
    const char *section;    /* in lower case; "" before the first header */
    const char *subsection; /* NULL if there is none */
    const char *key;        /* in lower case */
    const char *value;      /* NULL for a key that stands alone */
};

typedef int git_setting_visitor(const struct git_setting *setting, void *context);

/* Visits each setting in order, overwriting `text`. Where git would give up on the file, this skips
 * the rest of the line and goes on. Returns the visitor's first non-zero result, else 0. */
int git_parse_config(char *text, git_setting_visitor *visit, void *context);
