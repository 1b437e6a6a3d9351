/* The files of the state folder. Each is about one canonical path, and is STATE/KIND/HASH, with
 * the 64-bit FNV-1a hash of that path in 16 hexadecimal digits. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <time.h>

struct record_name {
    char text[sizeof "0123456789abcdef"];
};
struct record_name record_name(const char *subject);

/* The agent's saved conversations and earlier prompts, which are named otherwise. */
#define CONVERSATIONS_FOLDER "conversations"

/* False if `state` is NULL, or the name is too long. */
bool record_path(char record[PATH_MAX], const char *state, const char *kind, const char *subject);

/* Makes the folder of a record. False, with errno set, if nothing can be written there. */
bool record_prepare(const char *record);

/* Whether a record could be written there. It makes nothing. */
bool record_could_prepare(const char *record);

/* Nanoseconds since 1970. */
long long record_time(struct timespec time);

/* A moment in those, such that any file that changes from now on is dated later. */
long long record_last_tick(void);
