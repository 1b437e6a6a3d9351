/* The git folders that sandboxed commands made, which are theirs to change in later runs too.
 *
 * Each is an empty file STATE/made/1-INODE-NANOSECONDS, where 1 is the format's version and
 * the time is the folder's birth. No call sets that time, so no other folder can pass for it. */
#pragma once

#include <stdbool.h>

struct birth {
    unsigned long long inode;
    long long time_ns;
};

/* Of the folder at folder/path, which may be "". False if it is none, or has no time of birth. */
bool birth_of(int folder, const char *path, struct birth *birth);

/* `state` may be NULL. What can't be entered counts as the user's own. */
void made_enter(const char *state, struct birth birth);
void made_forget(const char *state, struct birth birth);
bool made_by_command(const char *state, const char *path);
