/* One turn: ask the model, run its calls, and ask again. */
#include "agent/agent.h"
#include "agent/briefing.h"
#include "agent/compaction.h"
#include "agent/servers.h"
#include "agent/tools.h"
#include "model/items.h"
#include "model/lenient.h"

static void tell_text(void *context, const char *piece)
{
    const struct audience *audience = &((struct agent *)context)->audience;
    if (audience->text)
        audience->text(audience->context, piece);
}

static void tell_retry(void *agent, const char *message)
{
    agent_emit(agent, json_pack("{ss so}", "type", "error", "message", lenient_string(message)));
}

static int ask_model(struct agent *agent, struct model_reply *reply, struct error *error)
{
    AUTO_BUFFER struct buffer instructions = {0};
    briefing_write(agent, &instructions);
    AUTO_JSON json_t *items = json_pack("[O*]", agent->guidance);
    AUTO_JSON json_t *tools = json_array();
    int failed = instructions.failed || json_array_extend(items, agent->thread.items);
    VECTOR_EACH (tool, &agent->tools)
        failed |= json_array_append(tools, tool->definition);
    if (failed)
        return error_no_memory(error);
    const struct value *search = value_get(agent->first->settings.root, "web_search");
    struct model_request request = {
        .instructions = instructions.bytes,
        .items = items,
        .tools = tools,
        .web_search = search ? search->string : "cached",
        .schema = agent->schema,
        .strict = true,
        .cache_key = agent->thread.id,
        .listener = {tell_text, tell_retry, agent},
    };
    return model_respond(agent->model, &request, reply, error);
}

static int get_reply(struct agent *agent, struct model_reply *reply, struct error *error)
{
    if (compaction_is_due(agent) && compaction_run(agent, error) < 0)
        return -1;
    if (ask_model(agent, reply, error) == 0)
        return 0;
    /* The model's window is smaller than the settings say. */
    if (error->code != MODEL_OVERFLOW || !compaction_can_help(agent))
        return -1;
    return compaction_run(agent, error) < 0 ? -1 : ask_model(agent, reply, error);
}

static void announce(struct agent *agent, const json_t *item)
{
    AUTO_BUFFER struct buffer text = {0};
    item_add_text(item, &text);
    json_t *action = json_object_get(item, "action");
    AUTO_JSON json_t *shown = NULL;
    if (json_text_is(item, "type", "web_search_call")) {
        shown = json_pack("{ss ss sO*}", "type", "web_search", "query",
                          json_text_at(action, "query"), "action", action);
        agent_emit_item(agent, "started", shown);
    } else if (text.length > 0) {
        const char *type = item_is_from(item, "assistant") ? "agent_message" : "reasoning";
        shown = json_pack("{ss ss}", "type", type, "text", text.bytes);
    }
    agent_emit_item(agent, "completed", shown);
}

/* Returns 1 if the reply had calls, which then all have outputs. */
static int take_step(struct agent *agent, struct buffer *answer, struct error *error)
{
    struct model_reply reply = {0};
    if (servers_update(agent, error) < 0 || get_reply(agent, &reply, error) < 0)
        return -1;
    AUTO_JSON json_t *items = reply.items;
    /* Before any of its calls runs, so that a crash can't lead to one running again. */
    if (thread_add(&agent->thread, items, &reply.usage, error) < 0)
        return -1;
    agent_save(agent);
    JSON_EACH (item, items) {
        agent_show_reviewer(agent, item);
        announce(agent, item);
    }
    int called = 0;
    JSON_EACH (item, items) {
        if (item_is_call(item) && agent_record(agent, tools_answer(agent, item), error) < 0)
            return -1;
        called |= item_is_call(item);
    }
    if (!called)
        items_add_answer(items, answer);
    return answer->failed ? error_no_memory(error) : called;
}

static int work(struct agent *agent, struct buffer *answer, struct error *error)
{
    struct waiter waiter = agent_waiter(agent);
    for (int more; (more = take_step(agent, answer, error)) != 0;) {
        if (more < 0 || waiter_tick(&waiter, error) < 0)
            return -1;
        if (agent->ending)
            return error_set(error, "%s", agent->ending);
    }
    return 0;
}

/* If the narrower policy can't be made, the next turn doesn't start. */
static int drop_turn_grants(struct agent *agent, struct error *error)
{
    size_t count = agent->turn_grants.count;
    agent->turn_grants.count = 0;
    if (count == 0 || agent_grant(agent, &(string_list){0}, false, error) == 0)
        return 0;
    agent->turn_grants.count = count;
    return -1;
}

static json_t *with_images(struct agent *agent, json_t *message)
{
    AUTO_JSON json_t *images = agent->images;
    AUTO_JSON json_t *owned = message;
    agent->images = NULL;
    return images && json_array_extend(json_object_get(owned, "content"), images) < 0
               ? NULL
               : json_incref(owned);
}

int agent_turn(struct agent *agent, const char *prompt, struct buffer *answer, struct error *error)
{
    agent->interrupted = false;
    agent->ending = NULL;
    reviewer_begin_turn(agent->reviewer);
    agent_emit(agent, json_pack("{ss}", "type", "turn.started"));
    bool failed =
        drop_turn_grants(agent, error) < 0 ||
        agent_record(agent, with_images(agent, item_message("user", prompt)), error) < 0 ||
        work(agent, answer, error) < 0;
    if (agent->has_one_turn)
        agent_end_sessions(agent);
    struct error ignored;
    (void)drop_turn_grants(agent, &ignored);
    if (failed && error->code == WAIT_INTERRUPTED)
        (void)agent_record(agent, item_message("developer", interruption_note), &ignored);
    const struct usage *usage = &agent->thread.usage;
    if (failed)
        agent_emit(agent, json_pack("{ss s{so}}", "type", "turn.failed", "error", "message",
                                    lenient_string(error->message)));
    else
        agent_emit(agent, json_pack("{ss s{sI sI si sI sI}}", "type", "turn.completed", "usage",
                                    "input_tokens", usage->input, "cached_input_tokens",
                                    usage->cached, "cache_write_input_tokens", 0, "output_tokens",
                                    usage->output, "reasoning_output_tokens", usage->reasoning));
    return failed ? -1 : 0;
}
