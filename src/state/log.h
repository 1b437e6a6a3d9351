/* The log's files: STATE/log/current, and STATE/log/previous from when that was last full. */
#pragma once

#include "base/arena.h"

#define LOG_FOLDER "log"

enum {
    LOG_FILE_SIZE = 1024 * 1024
};

/* One write, which concurrent runs don't split. A line that can't be written is lost, since
 * commands must run with a full disk or a read-only home. `state` may be NULL. */
void log_append(const char *state, const char *line, size_t length);

/* The texts of the files that exist, the older first. A full disk may have cut a line short. */
int log_read(struct arena *arena, const char *state, string_list *texts, struct error *error);
