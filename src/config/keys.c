#include "config/keys.h"

static const struct key workspace_write_keys[] = {
    {"writable_roots", TAKES_LIST | TAKES_STRING, .summary = "More writable folders."},
    {"network_access", TAKES_BOOLEAN, .summary = "Gives commands the network."},
    {"exclude_slash_tmp", TAKES_BOOLEAN, .summary = "Keeps `/tmp` read-only."},
    {"exclude_tmpdir_env_var", TAKES_BOOLEAN, .summary = "Keeps `$TMPDIR` read-only."},
    {0},
};

const struct key config_keys[] = {
    {"sandbox_mode", TAKES_STRING, .summary = "The boundary.", .choices = SANDBOX_MODES},
    {"sandbox_workspace_write", TAKES_TABLE, .members = workspace_write_keys},
    {0},
};
