#include "base/thread.h"

#include <errno.h>

/* The default follows the caller's `ulimit -s`, which may be tiny or huge. This has room for the
 * broker's deepest chain of symlinks, and is too small to be given a huge page. */
enum {
    STACK_SIZE = 1024 * 1024
};

int start_thread(void *(*run)(void *), void *argument, pthread_t *thread)
{
    pthread_attr_t attributes;
    pthread_t detached;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes,
                                thread ? PTHREAD_CREATE_JOINABLE : PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int cause = pthread_create(thread ? thread : &detached, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    errno = cause;
    return cause ? -1 : 0;
}
