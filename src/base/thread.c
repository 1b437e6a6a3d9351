#include "base/thread.h"

#include <errno.h>

/* The default follows the caller's `ulimit -s`, which may be tiny or huge. This has room for the
 * broker's deepest chain of symlinks, and is too small to be given a huge page. */
enum {
    STACK_SIZE = 1024 * 1024
};

int start_thread_with(void *(*run)(void *), void *argument, pthread_t *thread,
                      pthread_attr_t *attributes)
{
    pthread_attr_setstacksize(attributes, STACK_SIZE);
    int cause = pthread_create(thread, attributes, run, argument);
    pthread_attr_destroy(attributes);
    errno = cause;
    return cause ? -1 : 0;
}

int start_detached_thread(void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    return start_thread_with(run, argument, &thread, &attributes);
}

int start_thread(void *(*run)(void *), void *argument, pthread_t *thread)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    return start_thread_with(run, argument, thread, &attributes);
}
