#include "config/accounts.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIELD_NAME = 0,
    FIELD_ID = 2,
    FIELD_HOME = 5,
    SIZE_LIMIT = 64 * 1024 * 1024,
};

int accounts_find_homes(struct arena *arena, const char *name, struct account_homes *homes,
                        struct error *error)
{
    *homes = (struct account_homes){0};
    char *rest = read_file(arena, AT_FDCWD, "/etc/passwd", SIZE_LIMIT, NULL);
    if (!rest)
        return errno == ENOMEM ? error_no_memory(error) : 0;
    uid_t user = getuid();
    while (rest && (!homes->own || (name && !homes->named))) {
        char *line = strsep(&rest, "\n");
        const char *fields[FIELD_HOME + 1];
        ARRAY_EACH (field, fields)
            *field = strsep(&line, ":");
        const char *home = fields[FIELD_HOME];
        if (!home || home[0] != '/' || fields[FIELD_NAME][0] == '#')
            continue;
        if (!homes->own && fields[FIELD_ID][0] && strtoul(fields[FIELD_ID], NULL, 10) == user)
            homes->own = home;
        if (!homes->named && name && strcmp(fields[FIELD_NAME], name) == 0)
            homes->named = home;
    }
    return 0;
}
