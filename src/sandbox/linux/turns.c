#include "sandbox/linux/turns.h"

#include <linux/futex.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's own wake-up is not a private one, so neither are these. */
void turn_sit_out(atomic_int *word, enum turn other)
{
    while (*word == (int)other)
        (void)syscall(SYS_futex, word, FUTEX_WAIT, other, NULL, NULL, 0);
}

void turn_pass(atomic_int *word, enum turn other)
{
    int own = other == TURN_OF_CHILD ? TURN_OF_PARENT : TURN_OF_CHILD;
    if (atomic_compare_exchange_strong(word, &own, (int)other))
        (void)syscall(SYS_futex, word, FUTEX_WAKE, 1, NULL, NULL, 0);
    turn_sit_out(word, other);
}
