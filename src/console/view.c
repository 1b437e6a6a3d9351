#include "console/view.h"

#include "agent/excerpt.h"
#include "base/clock.h"
#include "config/network.h"
#include "console/signals.h"
#include "mcp/tool.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    LINE_BYTES = 200, /* on average, in the output that is shown */
};

static void remember(struct view *view, json_t *item)
{
    json_decref(view->latest);
    view->latest = json_incref(item);
}

static void show_command(struct view *view, const json_t *item)
{
    screen_block(&view->screen, STYLE_BOLD, "$ ", json_text_at(item, "command"),
                 view->output_lines);
}

static void show_ending(struct view *view, const json_t *item)
{
    AUTO_BUFFER struct buffer output = {0};
    excerpt_of(json_text_at(item, "aggregated_output"), view->output_lines * LINE_BYTES, &output);
    const json_t *code = json_object_get(item, "exit_code");
    bool failed = !json_text_is(item, "status", "completed");
    screen_block(&view->screen, failed && !json_is_integer(code) ? STYLE_RED : STYLE_FAINT, "  ",
                 buffer_text(&output), view->output_lines);
    if (failed && json_is_integer(code))
        screen_line(&view->screen, STYLE_RED, "  exit %lld", json_integer_value(code));
}

static void show_change(struct screen *screen, const json_t *change)
{
    const char *moved = json_text_at(change, "new_path");
    screen_line(screen, STYLE_BOLD, "%s %s%s%s", json_text_at(change, "kind"),
                json_text_at(change, "path"), *moved ? " -> " : "", moved);
    AUTO_BUFFER struct buffer diff = {0};
    buffer_add_text(&diff, json_text_at(change, "diff"));
    for (char *rest = diff.bytes, *line; (line = strsep(&rest, "\n"));) {
        enum style style = *line == '+' ? STYLE_GREEN : *line == '-' ? STYLE_RED : STYLE_PLAIN;
        screen_block(screen, *line == '@' ? STYLE_CYAN : style, "  ", line, SIZE_MAX);
    }
}

static void show_call(struct view *view, const json_t *item)
{
    char *arguments = json_dumps(json_object_get(item, "arguments"), 0);
    screen_line(&view->screen, STYLE_BOLD, "mcp %s %s %.400s", json_text_at(item, "server"),
                json_text_at(item, "tool"), arguments ? arguments : "");
    free(arguments);
}

static void show_call_result(struct view *view, const json_t *item)
{
    const json_t *result = json_object_get(item, "result");
    AUTO_JSON json_t *as_sent =
        json_pack("{sO* sO*}", "content", json_object_get(result, "content"), "structuredContent",
                  json_object_get(result, "structured_content"));
    AUTO_BUFFER struct buffer text = {0};
    buffer_add_text(&text, json_text_at(json_object_get(item, "error"), "message"));
    tool_write_result(as_sent, &text);
    AUTO_JSON json_t *ending = json_pack("{ss ss}", "aggregated_output", buffer_text(&text),
                                         "status", json_text_at(item, "status"));
    show_ending(view, ending);
}

static void show_start(struct view *view, json_t *item)
{
    if (json_text_is(item, "type", "command_execution"))
        show_command(view, item);
    else if (json_text_is(item, "type", "mcp_tool_call"))
        show_call(view, item);
    else if (json_text_is(item, "type", "web_search"))
        screen_line(&view->screen, STYLE_BOLD, "search %s", json_text_at(item, "query"));
    JSON_EACH (change, json_object_get(item, "changes"))
        show_change(&view->screen, change);
    remember(view, item);
}

static void show_completion(struct view *view, json_t *item)
{
    struct screen *screen = &view->screen;
    const char *text = json_text_at(item, "text");
    if (json_text_is(item, "type", "error")) {
        screen_line(screen, STYLE_YELLOW, "stile: %s", json_text_at(item, "message"));
        return;
    }
    if (json_text_is(item, "type", "command_execution")) {
        if (item != view->latest)
            show_command(view, item);
        show_ending(view, item);
    } else if (json_text_is(item, "type", "file_change")) {
        if (!json_text_is(item, "status", "completed"))
            show_ending(view, item);
    } else if (json_text_is(item, "type", "mcp_tool_call")) {
        show_call_result(view, item);
    } else if (json_text_is(item, "type", "agent_message")) {
        if (!view->streamed)
            screen_write(screen, STYLE_PLAIN, text);
        screen_settle(screen);
    } else if (json_text_is(item, "type", "reasoning") && !view->streamed) {
        screen_block(screen, STYLE_FAINT, "", text, view->output_lines);
    }
    remember(view, item);
}

void view_event(void *context, const json_t *event)
{
    struct view *view = context;
    struct screen *screen = &view->screen;
    const char *type = json_text_at(event, "type");
    const char *message = json_text_at(event, "message");
    json_t *item = json_object_get(event, "item");
    if (strcmp(type, "item.completed") == 0) {
        show_completion(view, item);
        return;
    }
    view->streamed = false;
    if (strcmp(type, "turn.started") == 0)
        view->turn_start = screen->last_output = clock_ms();
    else if (strcmp(type, "item.started") == 0)
        show_start(view, item);
    else if (strcmp(type, "error") == 0)
        screen_line(screen, STYLE_YELLOW, "stile: %s", message);
    else if (strncmp(type, "sandbox.", strlen("sandbox.")) == 0)
        screen_line(screen, STYLE_YELLOW, "  stile: %s", message);
    else if (strcmp(type, "review.completed") == 0)
        screen_line(screen, STYLE_YELLOW, "  auto-review %s: %s", json_text_at(event, "outcome"),
                    json_text_at(event, "rationale"));
    else if (strcmp(type, "thread.compacted") == 0)
        screen_line(screen, STYLE_FAINT, "stile: a summary now stands for the conversation so far");
    else
        screen_settle(screen);
}

void view_text(void *context, const char *piece)
{
    struct view *view = context;
    view->streamed = true;
    screen_write(&view->screen, STYLE_PLAIN, piece);
}

bool view_tick(void *context)
{
    struct view *view = context;
    screen_show_life(&view->screen, view->turn_start);
    return !caught.interrupt && !caught.quit;
}

void view_row(struct view *view, const char *label, const char *text)
{
    screen_line(&view->screen, STYLE_PLAIN, "  %-10s %s", label, text);
}

void view_posture(struct view *view, const struct agent *agent)
{
    const struct confinement *confinement = agent->current;
    const struct provider *provider = model_provider(agent->model);
    const struct policy *policy = &confinement->boundary.policy;
    screen_line(&view->screen, STYLE_PLAIN, "  %-10s %s (%s)", "model", provider->model,
                provider->id);
    view_row(view, "folder", confinement->settings.cwd.real);
    screen_line(&view->screen, policy->unconfined ? STYLE_RED : STYLE_PLAIN,
                "  %-10s %s, network %s", "sandbox", confinement->boundary.selection.name,
                network_state(policy));
    const char *label = "writable";
    VECTOR_EACH (entry, &policy->entries) {
        if (entry->kind != RULE_WRITE || policy->unconfined)
            continue;
        view_row(view, label, entry->path);
        label = "";
    }
    label = "reachable";
    VECTOR_EACH (rule, &policy->reach.domains) {
        if (rule->kind != DOMAIN_ALLOW)
            continue;
        view_row(view, label, rule->pattern);
        label = "";
    }
    screen_line(&view->screen, STYLE_PLAIN, "  %-10s %s%s", "approvals",
                confinement_approvals(confinement),
                confinement->posture.untrusted ? "; the project is untrusted" : "");
}

void view_close(struct view *view)
{
    screen_settle(&view->screen);
    remember(view, NULL);
}
