#include "support.h"

#include "agent/excerpt.h"
#include "base/utf8.h"

#include <stdlib.h>

static const char *random_text(void)
{
    static const char *const characters[] = {"a", "b", "é", "€", "😀"};
    const char *text = "";
    for (size_t i = random_below(120); i > 0; i--)
        text = TEXT("%s%s", text, RANDOM_ITEM(characters));
    return text;
}

static void assert_is_excerpt(const char *shown, const char *whole, size_t limit)
{
    size_t length = strlen(whole);
    if (length <= limit) {
        assert_string_equal(shown, whole);
        return;
    }
    size_t head = strcspn(shown, "\n");
    const char *tail = strrchr(shown, '\n') + 1;
    assert_true(utf8_is_valid(shown));
    assert_memory_equal(shown, whole, head);
    assert_string_equal(tail, whole + length - strlen(tail));
    assert_in_range(head + strlen(tail), limit - 8, limit);
    assert_int_equal(head + strtoul(shown + head + strlen("\n[... "), NULL, 10) + strlen(tail),
                     length);
}

DEFINE_TEST(both_ends_are_kept_and_the_rest_is_counted)
{
    for (int round = 0; round < 500; round++) {
        const char *whole = random_text();
        struct excerpt excerpt = {.limit = 10 + random_below(80)};
        for (const char *rest = whole; *rest;) {
            size_t length = strnlen(rest, 1 + random_below(60));
            excerpt_add(&excerpt, rest, length);
            assert_true(excerpt.kept.length <= 2 * excerpt.limit);
            rest += length;
        }
        size_t limit = 10 + random_below(80);
        AUTO_BUFFER struct buffer shown = {0};
        excerpt_write(&excerpt, limit, &shown);
        assert_is_excerpt(buffer_text(&shown), whole,
                          limit < excerpt.limit ? limit : excerpt.limit);
        excerpt_clear(&excerpt);
    }
}

DEFINE_TEST(noise_becomes_valid_text)
{
    for (int round = 0; round < 500; round++) {
        char noise[30];
        ARRAY_EACH (byte, noise)
            *byte = (char)random_below(256);
        AUTO_BUFFER struct buffer text = {0};
        buffer_add_repaired(&text, noise, sizeof noise);
        assert_true(text.length >= sizeof noise && strlen(text.bytes) == text.length);
        assert_true(utf8_is_valid(text.bytes));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(both_ends_are_kept_and_the_rest_is_counted),
        TEST(noise_becomes_valid_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
