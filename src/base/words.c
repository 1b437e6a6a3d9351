#include "base/words.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

int words_index(const char *words, const char *word)
{
    size_t length = strlen(word);
    for (int index = 0; *words; index++) {
        const char *end = strchrnul(words, ' ');
        if ((size_t)(end - words) == length && memcmp(words, word, length) == 0)
            return index;
        words = end + (*end == ' ');
    }
    return -1;
}

bool words_contain(const char *words, const char *word)
{
    return words_index(words, word) >= 0;
}

bool words_next(const char **rest, char word[WORD_SIZE])
{
    size_t length = strcspn(*rest, " ");
    (void)snprintf(word, WORD_SIZE, "%.*s", (int)length, *rest);
    *rest += length + ((*rest)[length] == ' ');
    return length > 0;
}

const char *words_at(const char *words, size_t index, char word[WORD_SIZE])
{
    while (words_next(&words, word))
        if (index-- == 0)
            return word;
    word[0] = '\0';
    return word;
}

const char *words_enumerate(const char *words, char *buffer, size_t size)
{
    char word[WORD_SIZE];
    buffer[0] = '\0';
    while (words_next(&words, word)) {
        size_t used = strlen(buffer);
        const char *separator = *words ? ", " : " or ";
        (void)snprintf(buffer + used, size - used, "%s%s", used ? separator : "", word);
    }
    return buffer;
}

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

static bool alike(char left, char right)
{
    return tolower((unsigned char)left) == tolower((unsigned char)right);
}

size_t byte_order_mark_length(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

bool word_is_plain(const char *word, const char *also)
{
    for (const char *next = word; *next; next++)
        if (!isalnum((unsigned char)*next) && *next != '-' && *next != '_' && !strchr(also, *next))
            return false;
    return word[0] != '\0';
}

bool word_matches(const char *pattern, const char *word)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*word) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = word;
        } else if (*pattern == '?' || alike(*pattern, *word)) {
            pattern++;
            word++;
        } else if (after_star) {
            pattern = after_star;
            word = ++retry;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

/* Insertions, removals, changes and swaps of neighbours, for words shorter than WORD_SIZE. */
static size_t edit_distance(const char *left, const char *right)
{
    size_t rows[3][WORD_SIZE] = {0};
    size_t height = strlen(left);
    size_t width = strlen(right);
    for (size_t i = 0; i <= height; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= width; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                             above[j - 1] + !alike(left[i - 1], right[j - 1]));
            if (i > 1 && j > 1 && alike(left[i - 1], right[j - 2]) &&
                alike(left[i - 2], right[j - 1]))
                row[j] = smaller(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[height % 3][width];
}

void suggestion_consider(struct suggestion *suggestion, const char *words)
{
    size_t length = strlen(suggestion->typed);
    size_t tolerated = smaller(1 + length / 6, 3);
    char word[WORD_SIZE];
    while (length > 2 && length < WORD_SIZE && words_next(&words, word)) {
        bool cut_short = length > 3 && strncmp(word, suggestion->typed, length) == 0;
        if (!cut_short && (strlen(word) > length + tolerated || strlen(word) + tolerated < length))
            continue;
        size_t distance = edit_distance(suggestion->typed, word);
        if ((distance <= tolerated || cut_short) &&
            (!suggestion->best[0] || distance < suggestion->distance)) {
            memcpy(suggestion->best, word, strlen(word) + 1);
            suggestion->distance = distance;
        }
    }
}

int suggestion_advise(const struct suggestion *suggestion, struct error *error)
{
    return suggestion->best[0] ? error_advise(error, "did you mean %s?", suggestion->best) : -1;
}

int words_advise(const char *words, const char *typed, struct error *error)
{
    char list[512];
    struct suggestion suggestion = {.typed = typed};
    suggestion_consider(&suggestion, words);
    error_advise(error, "use %s", words_enumerate(words, list, sizeof list));
    return suggestion_advise(&suggestion, error);
}
