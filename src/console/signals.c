#include "console/signals.h"

#include "base/arena.h"

struct caught caught;

static void note(int number)
{
    if (number == SIGINT)
        caught.interrupt = 1;
    else if (number == SIGWINCH || number == SIGCONT)
        caught.redraw = 1;
    else
        caught.quit = 1;
}

void signals_catch(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGWINCH, SIGCONT};
    /* Writes go on, and poll, in which all waiting is done, returns all the same. */
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART};
    ARRAY_EACH (number, numbers) {
        struct sigaction before;
        /* As under nohup. */
        if (sigaction(*number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(*number, &action, NULL);
    }
    /* A conversation that is too large to save is a warning. */
    (void)signal(SIGXFSZ, SIG_IGN);
}

bool signals_allow(void *unused)
{
    (void)unused;
    return !caught.interrupt && !caught.quit;
}
