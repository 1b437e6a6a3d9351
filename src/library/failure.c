#include "library/failure.h"

#include <stile.h>

struct error *failure(void)
{
    static _Thread_local struct error error;
    return &error;
}

const char *stile_error(void)
{
    return failure()->message;
}
