/* The items of one conversation, and the file that they are saved in as they come. docs/agent.md
 * has its format. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "model/request.h"

enum {
    THREAD_ID_SIZE = sizeof "01234567-89ab-7def-8123-456789abcdef"
};

struct thread {
    char id[THREAD_ID_SIZE];
    json_t *items;
    struct usage usage; /* of all its requests */
    /* What the provider counted for the first `counted_items` items. */
    long long counted_tokens;
    size_t counted_items;
    const char *state, *folder; /* without the first, nothing is saved */
    int fd;
    struct buffer unsaved;
};

/* It keeps both pointers. No file is made before the first item. */
int thread_start(struct thread *thread, const char *state, const char *folder, struct error *error);

/* Puts a saved conversation in the place of one that has just started, and locks it. A call that a
 * crash left with no output gets one that says so. Unless `saves`, the file is only read. */
int thread_resume(struct thread *thread, const char *state, const char *id, bool saves,
                  struct error *error);

/* The part of that which reads the file's text. `*whole` becomes the length of its whole lines. */
int thread_replay(struct thread *thread, const char *text, size_t length, size_t *whole,
                  struct error *error);

/* Appends the items, which are saved all or none. `usage` is that of their request, or NULL. */
int thread_add(struct thread *thread, json_t *items, const struct usage *usage,
               struct error *error);

/* Puts these in the place of all the items so far, which stay in the file. */
int thread_replace(struct thread *thread, json_t *items, struct error *error);

/* Writes what has changed. After a failure, the next call tries all of it again. */
int thread_save(struct thread *thread, struct error *error);

void thread_close(struct thread *thread);

struct saved_thread {
    const char *id, *title; /* escape the title */
    long long changed;      /* nanoseconds since 1970 */
};

typedef VECTOR(struct saved_thread) saved_threads;

/* Up to `most` of those that were begun in `folder`, the latest first. */
int thread_list(struct arena *arena, const char *state, const char *folder, size_t most,
                saved_threads *found, struct error *error);
