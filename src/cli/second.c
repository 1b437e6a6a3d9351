/* Hands a subcommand to the second executable. */
#include "cli/commands.h"
#include "config/places.h"

#include <string.h>
#include <unistd.h>

int run_in_second(struct arena *arena, const struct options *options, struct error *error)
{
    struct places places = {0};
    if (places_find_executables(arena, &places, error) < 0)
        return -1;
    if (!places.agent)
        return error_set(error, "cannot find stile's own executable; mount /proc");
    size_t count = 0;
    while (options->arguments[count])
        count++;
    char **argv = arena_alloc(arena, (count + 2) * sizeof *argv);
    if (!argv)
        return error_no_memory(error);
    /* Its first argument tells it which stile is to run its commands. */
    argv[0] = (char *)places.executable;
    memcpy(argv + 1, options->arguments, count * sizeof *argv);
    execv(places.agent, argv);
    error_errno(error, "cannot run %s", places.agent);
    return error_advise(error, "install all of stile; only stile sandbox works without that file");
}
