/* What the unit tests share: cmocka, a fixture, and repeatable random choices. */
#pragma once

#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* A test listed with this has an empty arena, random choices that start from the seed ($STILE_SEED,
 * else 1), and an empty temporary folder as its working folder. */
#define TEST(function) cmocka_unit_test_setup_teardown(function, fixture_open, fixture_close)
#define DEFINE_TEST(function) static void function(__attribute__((unused)) void **state)

int fixture_open(void **state);
int fixture_close(void **state);

extern struct fixture {
    struct arena arena;
    struct error error;
    const char *folder; /* canonical */
} fixture;

/* Formats into the fixture's arena. */
#define TEXT(...) arena_printf(&fixture.arena, __VA_ARGS__)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        if (!strstr(text, part))                                                                   \
            fail_msg("\"%s\" lacks \"%s\"", text, part);                                           \
    } while (0)

/* The absolute path of `name` in the fixture's folder. */
const char *in_fixture(const char *name);

/* These make missing parents too. */
void put_file(const char *path, const char *content);
void put_folder(const char *path);
void put_link(const char *path, const char *target);

size_t random_below(size_t limit);
#define RANDOM_ITEM(array) ((array)[random_below(ARRAY_LENGTH(array))])

/* A canonical path of few names, so that two of them often meet, nest or nearly do. */
const char *random_path(size_t max_depth);
