/* stile and stile resume. */
#include "console/talk.h"

#include "config/load.h"
#include "console/commands.h"
#include "console/opening.h"
#include "console/signals.h"
#include "model/items.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    OUTPUT_LINES = 8,
    MOST_LISTED = 10,
    RECALLED_MESSAGES = 4,
};

static bool idle(void *context)
{
    agent_idle(&((struct talk *)context)->agent);
    return true;
}

static int settle_trust(struct talk *talk, struct arena *arena, const struct project *project,
                        struct error *error)
{
    struct screen *screen = &talk->view.screen;
    if (talk->options->trust)
        return opening_record_trust(arena, talk->options, true, error);
    if (project->trust || !project->marked)
        return 0;
    screen_line(screen, STYLE_YELLOW, "Do you trust %s?", project->root);
    screen_block(screen, STYLE_PLAIN, "  ",
                 "y  yes: its .codex settings, rules and servers apply, and can widen the sandbox\n"
                 "n  no: they don't, its AGENTS.md is not read, and each command is asked about\n"
                 "l  later: they don't apply for now",
                 OUTPUT_LINES);
    int chosen = talk_choose(talk, "Answer: ", "yes no later", -1);
    talk->is_over = chosen < 0;
    return chosen == 0 || chosen == 1
               ? opening_record_trust(arena, talk->options, chosen == 0, error)
               : 0;
}

static int pick_saved(struct talk *talk, const char **id, struct error *error)
{
    saved_threads saved = {0};
    if (opening_list_saved(&talk->agent, MOST_LISTED, &saved, error) < 0)
        return -1;
    VECTOR_EACH (each, &saved) {
        char when[sizeof "2000-01-01 00:00"] = "";
        struct tm local;
        if (localtime_r(&(time_t){each->changed / 1000000000}, &local))
            (void)strftime(when, sizeof when, "%F %R", &local);
        screen_line(&talk->view.screen, STYLE_PLAIN, "  %2td  %s  %s", each - saved.items + 1, when,
                    each->title);
    }
    int chosen = talk_pick(talk, saved.count);
    talk->is_over = chosen < 0;
    *id = chosen < 0 ? NULL : saved.items[chosen].id;
    return 0;
}

static bool is_spoken(const json_t *item)
{
    return item_is_from(item, "user") || item_is_from(item, "assistant");
}

static void recall(struct talk *talk)
{
    const json_t *items = talk->agent.thread.items;
    size_t left = 0;
    JSON_EACH (item, items)
        left += is_spoken(item);
    JSON_EACH (item, items) {
        if (!is_spoken(item) || left-- > RECALLED_MESSAGES)
            continue;
        AUTO_BUFFER struct buffer text = {0};
        item_add_text(item, &text);
        screen_block(&talk->view.screen, STYLE_FAINT, item_is_from(item, "user") ? "> " : "",
                     buffer_text(&text), OUTPUT_LINES);
    }
}

static void take_turn(struct talk *talk, const char *prompt)
{
    AUTO_BUFFER struct buffer answer = {0};
    struct error error;
    if (agent_turn(&talk->agent, prompt, &answer, &error) < 0)
        screen_line(&talk->view.screen, STYLE_RED, "stile: %s", error.message);
}

static void converse(struct talk *talk, const char *first_prompt)
{
    struct screen *screen = &talk->view.screen;
    if (first_prompt && *first_prompt) {
        screen_write(screen, STYLE_PLAIN, "\n");
        screen_block(screen, STYLE_PLAIN, "> ", first_prompt, OUTPUT_LINES);
        take_turn(talk, first_prompt);
    }
    AUTO_BUFFER struct buffer line = {0};
    for (bool cancelled = false; !talk->is_over && !caught.quit;) {
        screen_settle(screen);
        screen_write(screen, STYLE_PLAIN, "\n");
        caught.interrupt = 0;
        enum editor_result result = editor_read_prompt(talk->editor, &line);
        talk->is_over = result == EDITOR_ENDED || (result == EDITOR_CANCELLED && cancelled);
        cancelled = result == EDITOR_CANCELLED;
        if (cancelled && !talk->is_over)
            screen_line(screen, STYLE_FAINT, "Ctrl-C again, or Ctrl-D, leaves.");
        if (line.length > 0 && !talk_run_slash_command(talk, line.bytes))
            take_turn(talk, line.bytes);
    }
    if (talk->agent.thread.fd >= 0 && talk->agent.thread.state)
        screen_line(screen, STYLE_FAINT, "To go on: stile resume %s", talk->agent.thread.id);
}

static int open_and_converse(struct talk *talk, struct invocation *invocation, bool resumes,
                             struct error *error)
{
    struct agent *agent = &talk->agent;
    const struct options *options = talk->options;
    struct audience audience = {view_event, view_text, talk_ask, view_tick, talk, talk_fill};
    if (agent_open(agent, options, audience, error) < 0 ||
        (resumes && !invocation->id && !options->last &&
         pick_saved(talk, &invocation->id, error) < 0))
        return -1;
    if (talk->is_over)
        return 0;
    if (opening_resume(agent, options, invocation->id, error) < 0)
        return -1;
    editor_keep_history(talk->editor, agent->thread.state);
    screen_line(&talk->view.screen, STYLE_BOLD,
                "stile " STILE_VERSION "; /help lists the commands");
    view_posture(&talk->view, agent);
    if (agent_begin(agent, error) < 0)
        return -1;
    recall(talk);
    converse(talk, invocation->prompt);
    return 0;
}

int run_talk(struct arena *arena, const struct options *options, struct error *error)
{
    bool resumes = options->command->name[0] != '\0';
    struct invocation invocation;
    if (!opening_check_colour(options) || !opening_read_operands(options, 0, resumes, &invocation))
        return EXIT_USAGE;
    /* Whoever has no model should hear that before any question. */
    struct settings settings;
    struct provider provider;
    if (settings_load(arena, &options->request, &settings, error) < 0 ||
        provider_choose(&settings, &provider, error) < 0)
        return -1;
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return error_set(error,
                         "talking to the agent takes a terminal; without one, use stile exec");
    struct talk talk = {.view.output_lines = OUTPUT_LINES, .options = options};
    screen_open(&talk.view.screen, stdout, options->color);
    if (!(talk.editor = editor_new((struct waiter){idle, &talk})))
        return error_no_memory(error);
    signals_catch();
    int result = settle_trust(&talk, arena, &settings.project, error);
    if (result == 0 && !talk.is_over) {
        result = open_and_converse(&talk, &invocation, resumes, error);
        agent_close(&talk.agent);
    }
    view_close(&talk.view);
    editor_free(talk.editor);
    return result < 0 ? -1 : caught.quit ? EXIT_FAILURE : EXIT_SUCCESS;
}
