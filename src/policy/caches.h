/* The folders in which tools keep what they have downloaded or built. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* How a tool is told of another folder. */
enum cache_syntax {
    CACHE_PLAIN,    /* VARIABLE=folder */
    CACHE_GOPATH,   /* a list, with the cache in `pkg` of its first folder */
    CACHE_PROPERTY, /* an option for Java, among others */
};

#define CACHE_PROPERTY_OPTION "-Dmaven.repo.local="

/* No pointers, since relocating them would cost start-up time. A text that is absent is empty. */
struct cache_kind {
    char name[12];
    char variables[36]; /* words; the first that is set counts */
    char in_home[16];   /* else it has a place of its own only where a variable gives it one */
    enum cache_syntax syntax;
    /* For a tool that can work from a read-only cache, and can't read two: the places of downloads.
     */
    char downloads[16];
    /* Words: programs and settings in the folder. They are no cache, so no layer keeps them. */
    char settings[80];
};

enum {
    CACHE_KIND_COUNT = 11
};

extern const struct cache_kind cache_kinds[CACHE_KIND_COUNT];

/* The absolute path at which a command with these variables looks for the cache, if any. */
bool cache_locate(const struct cache_kind *kind, char *const *environment, const char *home,
                  char path[PATH_MAX]);
