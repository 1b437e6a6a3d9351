#include "support.h"

#include "base/escape.h"

#include <stdlib.h>

static const char *escaped(const char *text)
{
    char *written = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&written, &size);
    escape_print(stream, text);
    assert_int_equal(fclose(stream), 0);
    const char *copy = TEXT("%s", written);
    free(written);
    return copy;
}

DEFINE_TEST(readable_text_is_kept)
{
    assert_string_equal(escaped("a b\u00E9\u65E5\U0001F600"), "a b\u00E9\u65E5\U0001F600");
}

DEFINE_TEST(what_could_steer_a_terminal_is_spelled_out)
{
    assert_string_equal(escaped("\x1B[2J\r\n\x7F"), "\\x1b[2J\\x0d\\x0a\\x7f");
    assert_string_equal(escaped("\xC2\x9B\xE2\x80\x8F"), "\\u009b\\u200f");
}

DEFINE_TEST(invalid_utf8_is_spelled_out_byte_by_byte)
{
    assert_string_equal(escaped("\xC0\x9B"), "\\xc0\\x9b");
    assert_string_equal(escaped("\xED\xA0\x80"), "\\xed\\xa0\\x80");
    assert_string_equal(escaped("\xF4\x90\x80\x80"), "\\xf4\\x90\\x80\\x80");
    assert_string_equal(escaped("\xE2\x80"), "\\xe2\\x80");
}

DEFINE_TEST(escaped_noise_needs_no_more_escaping)
{
    for (int round = 0; round < 2000; round++) {
        char noise[12] = {0};
        for (size_t i = 0; i + 1 < sizeof noise; i++)
            noise[i] = (char)(1 + random_below(255));
        const char *once = escaped(noise);
        assert_null(strpbrk(once, "\a\b\r\n\x1B"));
        assert_string_equal(escaped(once), once);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(readable_text_is_kept),
        TEST(what_could_steer_a_terminal_is_spelled_out),
        TEST(invalid_utf8_is_spelled_out_byte_by_byte),
        TEST(escaped_noise_needs_no_more_escaping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
