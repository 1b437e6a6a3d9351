/* The tool apply_patch. Only a confined stile touches the files. */
#include "agent/consent.h"
#include "agent/session.h"
#include "agent/tools.h"
#include "base/path.h"
#include "model/lenient.h"
#include "patch/patch.h"

#include <limits.h>

static json_t *absolute(const char *folder, const char *name)
{
    char path[PATH_MAX];
    return name ? lenient_string(path_join(path, folder, name) ? path : name) : NULL;
}

static json_t *describe_change(const struct file_change *change, const char *folder)
{
    static const char *const kinds[] = {
        [CHANGE_ADD] = "add", [CHANGE_UPDATE] = "update", [CHANGE_DELETE] = "delete"};
    AUTO_BUFFER struct buffer diff = {0};
    VECTOR_EACH (hunk, &change->hunks) {
        VECTOR_EACH (heading, &hunk->headings)
            buffer_printf(&diff, "@@ %s\n", *heading);
        if (hunk->headings.count == 0 && hunk != change->hunks.items)
            buffer_add_text(&diff, "@@\n");
        VECTOR_EACH (line, &hunk->lines)
            buffer_printf(&diff, "%c%s\n", line->sign, line->text);
    }
    return diff.failed ? NULL
                       : json_pack("{so ss so* ss}", "path", absolute(folder, change->path), "kind",
                                   kinds[change->kind], "new_path",
                                   absolute(folder, change->new_path), "diff", buffer_text(&diff));
}

static int approve(struct call *call, json_t *changes, struct error *error)
{
    AUTO_BUFFER struct buffer files = {0};
    JSON_EACH (change, changes)
        buffer_printf(&files, "%s %s\n", json_text_at(change, "kind"),
                      json_text_at(change, "path"));
    AUTO_JSON json_t *action = json_pack("{ss sO}", "tool", "apply_patch", "changes", changes);
    struct ruling ruling =
        approval_decide(&call->agent->current->posture, &(struct action){.kind = ACTION_PATCH});
    struct question question = {.title = "Make these changes?",
                                .subject = buffer_text(&files),
                                .once = "this once",
                                .action = action};
    return consent_seek(call->agent, &ruling, question, error) == CONSENT_NO ? -1 : 0;
}

int tool_apply_patch_in(struct call *call, const char *text, const char *folder,
                        struct error *error)
{
    struct agent *agent = call->agent;
    struct patch patch = {0};
    if (patch_parse(&call->arena, text, strlen(text), &patch, error) < 0)
        return -1;
    AUTO_JSON json_t *item =
        json_pack("{ss s[] ss}", "type", "file_change", "changes", "status", "in_progress");
    json_t *changes = json_object_get(item, "changes");
    VECTOR_EACH (change, &patch.changes)
        if (json_array_append_new(changes, describe_change(change, folder)) < 0)
            return error_no_memory(error);
    agent_emit_item(agent, "started", item);
    struct stile_command command = STILE_COMMAND_INIT;
    command.argv = (const char *[]){agent->first->settings.places.executable, PATCH_COMMAND, NULL};
    command.folder = folder;
    struct session *session =
        approve(call, changes, error) < 0
            ? NULL
            : session_start(agent, agent->current, command, text, item, error);
    if (!session)
        return session_never_started(agent, item, "failed", error);
    session->must_finish = true;
    session_wait(agent, session, LLONG_MAX);
    session_report(session, JOB_OUTPUT_LIMIT, &call->output);
    session_free(agent, session);
    return 0;
}

int tool_apply_patch(struct call *call, struct error *error)
{
    return tool_apply_patch_in(call, json_text_at(call->arguments, "input"),
                               call->agent->first->settings.cwd.real, error);
}
