#include "support.h"

#include "base/words.h"
#include "mcp/form.h"
#include "mcp/oauth/web.h"
#include "mcp/tool.h"

/* Single quotes stand for double ones. */
static json_t *parse(const char *text)
{
    char *copy = TEXT("%s", text);
    for (char *next = copy; (next = strchr(next, '\''));)
        *next = '"';
    json_t *json = json_loads(copy, JSON_DECODE_ANY, NULL);
    assert_non_null(json);
    return json;
}

static const char *random_name(void)
{
    static const char *const parts[] = {"a", "_", "__", ".", "é", "-", "0123456789012345678901234"};
    const char *name = "";
    for (size_t count = 1 + random_below(4); count > 0; count--)
        name = TEXT("%s%s", name, RANDOM_ITEM(parts));
    return name;
}

DEFINE_TEST(every_tool_gets_a_plain_name_of_its_own)
{
    AUTO_JSON json_t *taken = json_object();
    for (size_t count = 1; count <= 2000; count++) {
        char name[TOOL_NAME_SIZE];
        tool_name(name, random_name(), random_name(), taken);
        assert_true(word_is_plain(name, "") && word_matches("mcp__*", name));
        json_object_set_new(taken, name, json_true());
        assert_int_equal(json_object_size(taken), count);
    }
}

static const char *text_of(const char *result)
{
    AUTO_JSON json_t *json = parse(result);
    AUTO_BUFFER struct buffer text = {0};
    tool_write_result(json, &text);
    return TEXT("%s", buffer_text(&text));
}

DEFINE_TEST(structured_content_is_there_once)
{
    static const char form[] =
        "{'content': [{'type': 'text', 'text': '%s'}], 'structuredContent': %s}";
    assert_string_equal(text_of(TEXT(form, "[1, 2]", "[1,2]")), "[1, 2]");
    assert_string_equal(text_of(TEXT(form, "hi", "{'result': 'hi'}")), "hi");
    assert_string_equal(text_of(TEXT(form, "two rows", "[1,2]")), "two rows\n[1,2]");
    assert_string_equal(text_of("{'content': 7}"), "");
}

DEFINE_TEST(only_the_bearer_challenge_counts)
{
    static const char *const cases[][2] = {
        {"Bearer scope=\"a b\"", "a b"},
        {"bearer realm=\"scope=\\\"x\\\", y\",SCOPE = a, error=e", "a"},
        {"Basic scope=no, Bearer myscope=no, scope=\"a\\\"\"", "a\""},
        {"Bearer realm=r, DPoP scope=no", ""},
        {"Bearer scope=\"open", "open"},
        {"=,=\"\\", ""},
    };
    ARRAY_EACH (each, cases)
        assert_string_equal(challenge_parameter(&fixture.arena, (*each)[0], "scope"), (*each)[1]);
}

static struct address address_of(const char *url)
{
    struct address address;
    assert_int_equal(address_parse(&fixture.arena, url, &address, &fixture.error), 0);
    return address;
}

DEFINE_TEST(an_address_is_judged_by_its_real_host)
{
    assert_string_equal(address_of("HTTPS://u:p@A.test:443/x/?q").origin, "https://a.test");
    assert_string_equal(address_of("https://a.test/x/../y/").path, "/y");
    assert_true(address_of("http://127.1.2.3:8/").is_loopback);
    assert_true(address_of("http://[::1]/").is_loopback);
    assert_false(address_of("http://127.0.0.1.a.test/").is_loopback);
    assert_false(address_of("http://localhost@a.test/").is_loopback);
    struct address address;
    assert_int_equal(
        address_parse(&fixture.arena, "http://a.test\\@localhost/", &address, &fixture.error), -1);
}

DEFINE_TEST(a_line_becomes_a_value_of_the_fields_type)
{
    static const char *const cases[][3] = {
        {"{'type': 'number', 'maximum': 2}", "1.5", "1.5"},
        {"{'type': 'number', 'maximum': 2}", "3", NULL},
        {"{'type': 'integer'}", "true", NULL},
        {"{'type': 'boolean'}", "no", "false"},
        {"{'type': 'string', 'maxLength': 2}", "éé", "'éé'"},
        {"{'type': 'string', 'enum': ['2', '1']}", "1", "'1'"},
        {"{'type': 'string', 'oneOf': [{'const': 'a'}]}", "0", NULL},
        {"{'type': 'array', 'items': {'anyOf': [{'const': 'a'}, {'const': 'b'}]}}", "2, a",
         "['b', 'a']"},
        {"{'type': 'array', 'minItems': 2, 'items': {'enum': ['a', 'b']}}", "a", NULL},
    };
    ARRAY_EACH (each, cases) {
        AUTO_JSON json_t *field = parse((*each)[0]);
        AUTO_JSON json_t *wanted = (*each)[2] ? parse((*each)[2]) : NULL;
        AUTO_JSON json_t *value = form_parse(field, (*each)[1], &fixture.error);
        if (wanted ? !json_equal(value, wanted) : value != NULL)
            fail_msg("%s for %s", (*each)[1], (*each)[0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_tool_gets_a_plain_name_of_its_own),
        TEST(structured_content_is_there_once),
        TEST(only_the_bearer_challenge_counts),
        TEST(an_address_is_judged_by_its_real_host),
        TEST(a_line_becomes_a_value_of_the_fields_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
