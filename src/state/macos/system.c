#include "state/made.h"
#include "state/merge.h"

#include <errno.h>

/* Here a command can set a folder's time of birth, so every repository counts as the user's. */
bool birth_of(int folder, const char *path, struct birth *birth)
{
    (void)folder, (void)path, (void)birth;
    return false;
}

/* There are no overlays. */
int merge_layers(int folder, const char *upper, const char *lower)
{
    (void)folder, (void)upper, (void)lower;
    errno = ENOTSUP;
    return -1;
}
