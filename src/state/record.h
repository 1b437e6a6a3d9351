/* The files of the state folder. Each is about one canonical path, and is STATE/KIND/HASH, with
 * the 64-bit FNV-1a hash of that path in 16 hexadecimal digits. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <time.h>

/* False if `state` is NULL, or the name is too long. */
bool record_path(char record[PATH_MAX], const char *state, const char *kind, const char *subject);

/* Makes the folder of a record. False, with errno set, if nothing can be written there. */
bool record_prepare(const char *record);

/* Nanoseconds since 1970. */
long long record_time(struct timespec time);
