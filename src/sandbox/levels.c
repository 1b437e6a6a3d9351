#include "sandbox/levels.h"

static const struct {
    const char *name, *differences;
} levels[] = {
    [LEVEL_STRONGEST] = {"none", "nothing is confined"},
    [LEVEL_FULL] = {"full", "a sandbox that needs namespaces can't start inside"},
    [LEVEL_GATE] = {"gate",
                    "the command's listeners show on the host's loopback, /dev/shm is shared, the "
                    "host's processes are listed, UDP needs the network on, and a secret or a deny "
                    "inside a writable root stops the start"},
    [LEVEL_WALLS] = {"walls",
                     "missing protected names have placeholders during a run, and without a recent "
                     "Landlock unix sockets are refused"},
    [LEVEL_SEATBELT] = {"seatbelt",
                        "blocked files are not named, secrets give an error, own servers need "
                        "--publish, tool caches are read-only, and a process that "
                        "leaves its group outlives the run"},
};

const char *level_name(enum level level)
{
    return levels[level].name;
}

const char *level_differences(enum level level)
{
    return levels[level].differences;
}
