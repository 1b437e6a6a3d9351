#include "base/thread.h"

#include <errno.h>
#include <sched.h>
#include <stdbool.h>

/* The default follows the caller's `ulimit -s`, which may be tiny or huge. This has room for the
 * broker's deepest chain of symlinks, and is too small to be given a huge page. */
enum {
    STACK_SIZE = 1024 * 1024
};

static bool find_other_processors(cpu_set_t *allowed, cpu_set_t *others)
{
    int current = sched_getcpu();
    if (current < 0 || sched_getaffinity(0, sizeof *allowed, allowed) < 0)
        return false;
    *others = *allowed;
    CPU_CLR((size_t)current, others);
    return CPU_COUNT(others) > 0;
}

static int start(void *(*run)(void *), void *argument, pthread_t *thread,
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
    return start(run, argument, &thread, &attributes);
}

int start_thread(void *(*run)(void *), void *argument, pthread_t *thread)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    return start(run, argument, thread, &attributes);
}

int start_thread_beside(void *(*run)(void *), void *argument, pthread_t *thread)
{
    pthread_attr_t attributes;
    cpu_set_t allowed;
    cpu_set_t others;
    pthread_attr_init(&attributes);
    if (find_other_processors(&allowed, &others))
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    return start(run, argument, thread, &attributes);
}

void move_process_beside(pid_t process)
{
    cpu_set_t allowed;
    cpu_set_t others;
    if (find_other_processors(&allowed, &others) &&
        sched_setaffinity(process, sizeof others, &others) == 0)
        (void)sched_setaffinity(process, sizeof allowed, &allowed);
}
