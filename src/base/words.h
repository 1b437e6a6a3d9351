/* Lists of words in one string, a space between them: unlike an array of pointers, such a list
 * costs nothing at start-up. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

/* The position of `word` in the list, or -1. */
int words_index(const char *words, const char *word);

bool words_contain(const char *words, const char *word);

enum {
    WORD_SIZE = 64
};

/* Takes the next word off `*rest`; false at the end. */
bool words_next(const char **rest, char word[WORD_SIZE]);

/* Copies the word at that position, or "" past the last, to `word`, which it returns. */
const char *words_at(const char *words, size_t index, char word[WORD_SIZE]);

/* Writes the list as "a, b or c", cut to the buffer, which it returns. */
const char *words_enumerate(const char *words, char *buffer, size_t size);

/* Whether `word` is made of letters, digits, "-", "_" and the characters of `also`. */
bool word_is_plain(const char *word, const char *also);

/* Whether `pattern` covers all of `word`, in any letter case. It knows only * and ?. */
bool word_matches(const char *pattern, const char *word);

/* The length of the UTF-8 byte order mark that `text` starts with, or 0. */
size_t byte_order_mark_length(const char *text);

/* The search for what was meant by `typed`. Zero-initialise the rest. */
struct suggestion {
    const char *typed;
    char best[WORD_SIZE]; /* empty while nothing is close */
    size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *words);

/* Adds "did you mean" to the error if something was close. Returns -1. */
int suggestion_advise(const struct suggestion *suggestion, struct error *error);

/* Adds the allowed words to the error, and the one that `typed` is close to. Returns -1. */
int words_advise(const char *words, const char *typed, struct error *error);
