#include "support.h"

#include <errno.h>

DEFINE_TEST(a_message_reads_context_then_cause_then_fix)
{
    struct error error;
    errno = ENOENT;
    assert_int_equal(error_errno(&error, "can't open %s", "x"), -1);
    assert_int_equal(errno, ENOENT);
    assert_int_equal(error_advise(&error, "create %s", "it"), -1);
    assert_int_equal(error_wrap(&error, "root %d", 2), -1);
    assert_string_equal(error.message,
                        "root 2: can't open x: No such file or directory; create it");
}

DEFINE_TEST(a_new_error_replaces_the_old)
{
    struct error error;
    assert_int_equal(error_set(&error, "first"), -1);
    assert_int_equal(error_no_memory(&error), -1);
    assert_string_equal(error.message, "out of memory");
}

DEFINE_TEST(quoted_text_is_not_taken_for_a_format)
{
    struct error error;
    error_set(&error, "%s", "%n%s");
    error_wrap(&error, "in");
    assert_string_equal(error.message, "in: %n%s");
}

DEFINE_TEST(a_long_message_is_cut_to_fit)
{
    struct error error;
    error_set(&error, "%s", TEXT("%5000d", 1));
    error_advise(&error, "fix");
    error_wrap(&error, "context");
    assert_int_equal(strlen(error.message), sizeof error.message - 1);
    assert_memory_equal(error.message, "context: ", 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_message_reads_context_then_cause_then_fix),
        TEST(a_new_error_replaces_the_old),
        TEST(quoted_text_is_not_taken_for_a_format),
        TEST(a_long_message_is_cut_to_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
