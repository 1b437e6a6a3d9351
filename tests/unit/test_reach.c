#include "support.h"

#include "policy/reach.h"

#include <stdio.h>

static struct endpoint endpoint_of(const char *text)
{
    struct endpoint endpoint;
    if (!endpoint_parse(text, strlen(text), &endpoint))
        fail_msg("\"%s\" is no endpoint", text);
    return endpoint;
}

static const char *spelled(const char *text)
{
    char canonical[ENDPOINT_TEXT_SIZE];
    struct endpoint endpoint;
    return endpoint_parse(text, strlen(text), &endpoint)
               ? TEXT("%s", endpoint_text(&endpoint, canonical))
               : "";
}

static void add(struct reach *reach, enum domain_kind kind, const char *text)
{
    char pattern[HOST_TEXT_SIZE];
    assert_true(domain_pattern_parse(text, pattern));
    assert_true(VECTOR_PUSH(&fixture.arena, &reach->domains,
                            (struct domain_rule){TEXT("%s", pattern), kind, .origin = text}));
}

static enum admission admission_of(const struct reach *reach, const char *text)
{
    struct endpoint endpoint = endpoint_of(text);
    return reach_decide(reach, &endpoint).admission;
}

static enum admission resolved(const struct reach *reach, const char *name, const char *address)
{
    struct endpoint ends[] = {endpoint_of(name), endpoint_of(address)};
    return reach_decide_resolved(reach, &ends[0], &ends[1].site).admission;
}

DEFINE_TEST(a_host_has_one_spelling)
{
    assert_string_equal(spelled("Example.COM.:443"), "example.com:443");
    assert_string_equal(spelled("[0:0::1]:80"), "[::1]:80");
    assert_string_equal(spelled("FE80::1"), "[fe80::1]");
    const char *const bad[] = {"",           ".",          "a..b",      "a b",  "a.256",
                               "1.2.3.4.5",  "[a]",        "a:0",       "a:b",  "a:65536",
                               "a\x1b.b",    "fe80::1%lo", "1.2.3.4 x", "é.fr", "0x7f.0x.0x.0x1",
                               "0x17f000001"};
    ARRAY_EACH (text, bad)
        assert_string_equal(spelled(*text), "");
    assert_string_equal(spelled(TEXT("%064d.a", 0)), "");
    assert_false(site_parse("a\0.b", 4, &(struct site){0}));
}

DEFINE_TEST(every_form_of_an_address_is_that_address)
{
    for (int round = 0; round < 2000; round++) {
        size_t high = random_below(1 << 16);
        size_t low = random_below(1 << 16);
        const char *plain = TEXT("%zu.%zu.%zu.%zu", high >> 8, high & 255, low >> 8, low & 255);
        const char *const forms[] = {TEXT("%zu", high << 16 | low),
                                     TEXT("0X%zx.", high << 16 | low),
                                     TEXT("0%zo.%zu.%zu", high >> 8, high & 255, low),
                                     TEXT("[::FFFF:%zx:%zx]", high, low), TEXT("::ffff:%s", plain)};
        ARRAY_EACH (form, forms)
            assert_string_equal(spelled(*form), plain);
        struct endpoint ends[] = {endpoint_of(plain), endpoint_of(TEXT("64:ff9b::%s", plain)),
                                  endpoint_of(TEXT("2002:%zx:%zx::1", high, low))};
        ARRAY_EACH (end, ends)
            assert_int_equal(site_scope(&end->site) == SCOPE_PUBLIC,
                             site_scope(&ends[0].site) == SCOPE_PUBLIC);
    }
}

DEFINE_TEST(patterns_match_as_documented)
{
    const struct {
        const char *pattern, *name;
        bool matches;
    } cases[] = {
        {"A.test.:80", "a.test:443", true},
        {"a.test", "b.a.test", false},
        {"*.a.test", "c.b.a.test", true},
        {"*.a.test", "a.test", false},
        {"**.a.test", "a.test", true},
        {"**.a.test", "b.a.test", true},
        {"**.a.test", "ba.test", false},
        {"*a.test", "ba.test", true},
        {"*", "11.0.0.1", true},
        {"0x0b000001", "11.0.0.1", true},
        {"a.test", "a.test.b.test", false},
    };
    ARRAY_EACH (each, cases) {
        struct reach reach = {0};
        add(&reach, DOMAIN_ALLOW, each->pattern);
        assert_int_equal(admission_of(&reach, each->name) == ADMISSION_ALLOWED, each->matches);
    }
}

DEFINE_TEST(what_is_not_public_has_to_be_named)
{
    const char *const private[] = {
        "0.0.0.0",    "10.1.2.3",        "100.127.0.1", "127.9.9.9",  "172.31.0.1", "192.168.0.1",
        "198.19.0.1", "255.255.255.255", "::",          "::1",        "fc00::1",    "ff02::1",
        "::10.0.0.1", "2001:0:a00:1::",  "localhost",   "a.localhost"};
    const char *const metadata[] = {"169.254.169.254", "fd00:ec2::254", "100.100.100.200",
                                    "64:ff9b::169.254.169.254", "fe80::1"};
    struct reach reach = {0};
    add(&reach, DOMAIN_ALLOW, "*");
    assert_int_equal(admission_of(&reach, "172.32.0.1"), ADMISSION_ALLOWED);
    assert_int_equal(resolved(&reach, "a.test", "10.1.2.3"), ADMISSION_PRIVATE);
    ARRAY_EACH (text, private) {
        reach.private_too = false;
        assert_int_equal(admission_of(&reach, *text), ADMISSION_PRIVATE);
        reach.private_too = true;
        assert_int_equal(admission_of(&reach, *text), ADMISSION_ALLOWED);
    }
    ARRAY_EACH (text, metadata) {
        assert_int_equal(resolved(&reach, "a.test", *text), ADMISSION_PRIVATE);
        add(&reach, DOMAIN_ALLOW, *text);
        assert_int_equal(resolved(&reach, "a.test", *text), ADMISSION_ALLOWED);
    }
    add(&reach, DOMAIN_DENY, "11.0.0.*");
    assert_int_equal(resolved(&reach, "a.test", "11.0.0.1"), ADMISSION_DENIED);
}

DEFINE_TEST(a_deny_covers_every_address_that_leads_there)
{
    const char *const pairs[][2] = {{"127.0.0.1", "0"},
                                    {"::1", "::"},
                                    {"11.0.0.1", "64:ff9b::11.0.0.1"},
                                    {"11.0.0.*", "2002:b00:1::1"}};
    ARRAY_EACH (pair, pairs) {
        struct reach reach = {.private_too = true};
        add(&reach, DOMAIN_ALLOW, "*");
        assert_int_equal(admission_of(&reach, (*pair)[1]), ADMISSION_ALLOWED);
        add(&reach, DOMAIN_DENY, (*pair)[0]);
        assert_int_equal(admission_of(&reach, (*pair)[1]), ADMISSION_DENIED);
        assert_int_equal(resolved(&reach, "a.test", (*pair)[1]), ADMISSION_DENIED);
    }
}

/* A step always helps unless the admission is final, and then nothing does. */
DEFINE_TEST(steps_allow_all_but_what_is_final)
{
    const char *const patterns[] = {"*.test", "a.test",    "**.a.test", "10.0.0.1",
                                    "10.*",   "localhost", "127.0.0.1", "::1"};
    const char *const targets[] = {"a.test:80",    "b.a.test:80",  "b.test",   "10.0.0.1:80",
                                   "localhost:80", "127.0.0.1:81", "[::1]:80", "127.0.0.2:80"};
    for (int round = 0; round < 3000; round++) {
        struct reach reach = {.private_too = random_below(2),
                              .ceiling_origin = random_below(3) ? NULL : "the ceiling"};
        for (size_t i = random_below(5); i > 0; i--)
            add(&reach, (enum domain_kind)random_below(3), RANDOM_ITEM(patterns));
        struct endpoint target = endpoint_of(RANDOM_ITEM(targets));
        enum admission before = reach_decide(&reach, &target).admission;
        struct reach_step step = reach_step(&reach, &target);
        if (strcmp(step.flag, "--allow-port") == 0)
            assert_true(
                VECTOR_PUSH(&fixture.arena, &reach.ports, (struct port_rule){target.port, "step"}));
        else
            add(&reach, DOMAIN_ALLOW, step.argument);
        assert_int_equal(reach_decide(&reach, &target).admission,
                         admission_is_final(before) ? before : ADMISSION_ALLOWED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_host_has_one_spelling),           TEST(every_form_of_an_address_is_that_address),
        TEST(patterns_match_as_documented),      TEST(what_is_not_public_has_to_be_named),
        TEST(steps_allow_all_but_what_is_final), TEST(a_deny_covers_every_address_that_leads_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
