#include "support.h"

#include "rpc/lines.h"
#include "rpc/message.h"

static json_int_t fault_of(const char *text)
{
    AUTO_MESSAGE struct rpc_message message;
    return rpc_parse(text, strlen(text), &message, &fixture.error) < 0 ? message.code : 0;
}

#define MESSAGE(members) "{\"jsonrpc\":\"2.0\"," members "}"

DEFINE_TEST(a_bad_message_has_the_code_to_answer_with)
{
    assert_int_equal(fault_of(MESSAGE("\"id\":0,\"method\":\"ping\"")), 0);
    assert_int_equal(fault_of(MESSAGE("\"id\":null,\"error\":{}")), 0);
    assert_int_equal(fault_of(MESSAGE("\"id\":null,\"method\":\"ping\"")), RPC_INVALID_REQUEST);
    assert_int_equal(fault_of(MESSAGE("\"method\":\"a\",\"params\":[]")), RPC_INVALID_REQUEST);
    assert_int_equal(fault_of(MESSAGE("\"result\":{}")), RPC_INVALID_REQUEST);
    assert_int_equal(fault_of("[" MESSAGE("\"method\":\"a\"") "]"), RPC_INVALID_REQUEST);
    assert_int_equal(fault_of(MESSAGE("\"method\":\"a\\u0000\"")), RPC_PARSE_ERROR);
    assert_int_equal(fault_of("starting up"), RPC_PARSE_ERROR);
}

/* Each line in brackets, and "!" for each error. */
static const char *lines_of(const char *bytes, size_t largest_step)
{
    struct line_reader reader = {0};
    const char *seen = "";
    for (size_t left = strlen(bytes); !reader.ended;) {
        size_t step = 1 + random_below(largest_step);
        step = step < left ? step : left;
        lines_feed(&reader, bytes, step);
        bytes += step;
        left -= step;
        struct line line;
        for (int found; (found = lines_next(&reader, &line, &fixture.error));)
            seen =
                found < 0 ? TEXT("%s!", seen) : TEXT("%s[%.*s]", seen, (int)line.length, line.text);
        assert_true(reader.input.length <= RPC_MESSAGE_LIMIT + largest_step);
    }
    buffer_free(&reader.input);
    return seen;
}

DEFINE_TEST(lines_are_the_same_however_they_are_split)
{
    for (int round = 0; round < 200; round++)
        assert_string_equal(lines_of("\xef\xbb\xbfone\r\n\n \r\ntwo\nlast", 6), "[one][two][last]");
}

DEFINE_TEST(a_line_above_the_limit_costs_one_error)
{
    const char *text = TEXT("a\n%*s\nb\n", 3 * RPC_MESSAGE_LIMIT, "long");
    assert_string_equal(lines_of(text, 1 << 16), "[a]![b]");
    assert_contains(fixture.error.message, "16 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_bad_message_has_the_code_to_answer_with),
        TEST(lines_are_the_same_however_they_are_split),
        TEST(a_line_above_the_limit_costs_one_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
