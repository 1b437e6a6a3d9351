/* stile sandbox --print-profile: what Seatbelt would be given on macOS. */
#include "cli/commands.h"
#include "cli/message.h"
#include "config/boundary.h"
#include "config/load.h"
#include "sandbox/seatbelt/profile.h"

#include <stdio.h>
#include <stdlib.h>

int run_print_profile(struct arena *arena, const struct options *options, struct error *error)
{
    struct settings settings;
    struct boundary boundary;
    struct resolved resolved;
    struct profile profile;
    if (settings_load(arena, &options->request, &settings, error) < 0 ||
        boundary_build(&settings, &boundary, error) < 0 ||
        boundary_check_enforceable(&boundary, error) < 0)
        return -1;
    if (boundary.policy.unconfined)
        return error_set(error, "danger-full-access has no profile; choose another mode with -s");
    boundary.policy.cache_project = NULL;
    if (resolve_policy(arena, &boundary.policy, &resolved, error) < 0 ||
        profile_preview(arena, &boundary.policy, &resolved, &profile, error) < 0)
        return -1;
    message_each(&settings.notices);
    (void)printf("%s\n; Parameters\n", profile.text);
    for (const char **pair = profile.parameters.items; *pair; pair += 2)
        say("; %s = %s", pair[0], pair[1]);
    return EXIT_SUCCESS;
}
