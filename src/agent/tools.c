#include "agent/tools.h"

#include "agent/excerpt.h"
#include "agent/parameters.h"
#include "model/items.h"

enum {
    /* stile's own tools keep to less. This is for any other. */
    OUTPUT_LIMIT = 64000
};

int tools_add(struct agent *agent, struct tool tool, struct error *error)
{
    if (tool.definition && VECTOR_PUSH(&agent->arena, &agent->tools, tool))
        return 0;
    json_decref(tool.definition);
    return error_no_memory(error);
}

static int run(struct call *call, const json_t *item, struct error *error)
{
    struct agent *agent = call->agent;
    struct waiter waiter = agent_waiter(agent);
    if (waiter_tick(&waiter, error) < 0 || agent->ending)
        return error_set(error, "not run, as the turn was ended");
    const char *name = json_text_at(item, "name");
    VECTOR_EACH (tool, &agent->tools)
        if (json_text_is(tool->definition, "name", name))
            call->tool = tool;
    if (!call->tool)
        return error_set(error, "there is no tool \"%.100s\"", name);
    const char *text = json_text_at(item, "arguments");
    json_error_t problem;
    call->arguments = json_loads(*text ? text : "{}", JSON_REJECT_DUPLICATES, &problem);
    if (!json_is_object(call->arguments))
        return error_set(error, "the arguments are no JSON object: %s",
                         call->arguments ? "they are an array" : problem.text);
    const json_t *parameters = json_object_get(call->tool->definition, "parameters");
    if (call->tool->is_own && parameter_check(call->arguments, parameters, "arguments", error) < 0)
        return -1;
    return call->tool->run(call, error);
}

json_t *tools_answer(struct agent *agent, const json_t *item)
{
    struct call call = {.agent = agent};
    struct error error;
    unsigned items_before = agent->item_count;
    if (run(&call, item, &error) < 0) {
        buffer_printf(&call.output, "Error: %s", error.message);
        /* Else only the model would know. */
        if (agent->item_count == items_before && !agent->interrupted && !agent->ending) {
            error_wrap(&error, "%.100s", json_text_at(item, "name"));
            agent_warn(agent, error.message);
        }
    }
    AUTO_BUFFER struct buffer output = {0};
    excerpt_of(call.output.failed ? "Error: out of memory" : buffer_text(&call.output),
               OUTPUT_LIMIT, &output);
    json_decref(call.arguments);
    arena_free(&call.arena);
    buffer_free(&call.output);
    return item_output(json_text_at(item, "call_id"), buffer_text(&output));
}
