#include "support.h"

#include "approval/decision.h"
#include "base/buffer.h"
#include "base/file.h"

#include <fcntl.h>
#include <stdio.h>

/* Takes a digit of that base off the number. */
static unsigned take(unsigned *number, unsigned base)
{
    unsigned digit = *number % base;
    *number /= base;
    return digit;
}

/* False once the number is past the last case. */
static bool make_case(unsigned number, struct posture *posture, struct action *action)
{
    posture->mode = take(&number, MODE_FULL_ACCESS + 1);
    posture->never = take(&number, 2);
    posture->asks = take(&number, ASKS_ALL + 1);
    posture->untrusted = take(&number, 2);
    posture->bound = take(&number, 2);
    posture->auto_review = take(&number, 2);
    posture->by_flag = take(&number, 2);
    action->kind = take(&number, ACTION_ELICITATION + 1);
    action->stance = take(&number, STANCE_FORBIDDEN + 1);
    action->destructive = take(&number, 2);
    action->leaves = take(&number, 2);
    action->tool_mode = take(&number, TOOL_APPROVE + 1);
    action->hints.read_only = take(&number, 2);
    action->hints.destructive = take(&number, 2);
    action->hints.additive = take(&number, 2);
    action->hints.closed_world = take(&number, 2);
    return number == 0;
}

#define IMPLIES(premise, conclusion) assert_true(!(premise) || (conclusion))

static bool asks_each(const struct posture *posture)
{
    return posture->untrusted && !(posture->never && posture->by_flag);
}

static void check_command(const struct posture *posture, const struct action *action,
                          struct ruling ruling)
{
    bool runs = ruling.course == COURSE_RUN;
    bool confined = posture->mode != MODE_FULL_ACCESS;
    bool ordinary = action->stance == STANCE_NONE && !action->destructive && !action->leaves;
    IMPLIES(action->stance == STANCE_FORBIDDEN, ruling.course == COURSE_REFUSE);
    IMPLIES(action->stance == STANCE_PROMPT || action->destructive || asks_each(posture), !runs);
    IMPLIES(action->stance == STANCE_PROMPT && !(posture->asks & ASKS_RULES),
            ruling.course == COURSE_REFUSE);
    IMPLIES(ordinary && !asks_each(posture), runs && !ruling.outside);
    IMPLIES(action->leaves && confined, ruling.outside || ruling.course == COURSE_REFUSE);
    IMPLIES(ruling.outside && runs,
            action->stance == STANCE_ALLOW && posture->mode == MODE_WORKSPACE_WRITE);
    IMPLIES(ruling.outside && !runs, action->leaves && posture->asks & ASKS_SANDBOX);
}

static void check_others(const struct posture *posture, const struct action *action,
                         struct ruling ruling)
{
    static const unsigned switches[] = {[ACTION_BLOCK] = ASKS_SANDBOX,
                                        [ACTION_PERMISSIONS] = ASKS_PERMISSIONS,
                                        [ACTION_TOOL] = ASKS_MCP,
                                        [ACTION_ELICITATION] = ASKS_MCP};
    bool runs = ruling.course == COURSE_RUN;
    assert_false(ruling.outside);
    IMPLIES(ruling.course == COURSE_ASK, !(switches[action->kind] & ~posture->asks));
    IMPLIES(action->kind == ACTION_PATCH, runs == !asks_each(posture));
    IMPLIES(action->kind == ACTION_PERMISSIONS || action->kind == ACTION_ELICITATION, !runs);
    IMPLIES(action->kind == ACTION_BLOCK && runs,
            action->stance == STANCE_ALLOW && !posture->never && posture->mode != MODE_READ_ONLY);
    IMPLIES(action->kind == ACTION_TOOL && action->tool_mode == TOOL_PROMPT, !runs);
    IMPLIES(action->kind == ACTION_TOOL && action->tool_mode == TOOL_APPROVE, runs);
}

DEFINE_TEST(every_case_keeps_the_promises)
{
    struct posture posture;
    struct action action;
    for (unsigned number = 0; make_case(number, &posture, &action); number++) {
        struct ruling ruling = approval_decide(&posture, &action);
        IMPLIES(posture.never, ruling.course != COURSE_ASK && !ruling.outside);
        IMPLIES(posture.bound || ruling.course == COURSE_REFUSE, !ruling.outside);
        assert_true((ruling.course == COURSE_RUN) == !ruling.reason);
        (action.kind == ACTION_COMMAND ? check_command : check_others)(&posture, &action, ruling);
        /* The reviewer changes who answers, and a granular policy only turns questions into
         * refusals. */
        posture.auto_review = !posture.auto_review;
        assert_int_equal(approval_decide(&posture, &action).course, ruling.course);
        posture.asks = ASKS_ALL;
        assert_int_equal(approval_decide(&posture, &action).course == COURSE_RUN,
                         ruling.course == COURSE_RUN);
    }
}

static const char *cell(const struct posture *posture, const struct action *action)
{
    static const char *const words[][2] = {
        {"runs", "runs outside"}, {"asks", "asks to leave"}, {"refused", "refused"}};
    struct ruling ruling = approval_decide(posture, action);
    return words[ruling.course][ruling.outside];
}

/* The switch that turns the question into a refusal. */
static const char *switch_for(const struct action *action)
{
    static const char *const names[] = {"`sandbox_approval`", "`rules`", "`mcp_elicitations`",
                                        "`request_permissions`"};
    struct posture posture = {.mode = MODE_WORKSPACE_WRITE, .asks = ASKS_ALL};
    enum course usual = approval_decide(&posture, action).course;
    for (unsigned i = 0; i < ARRAY_LENGTH(names); i++) {
        posture.asks = ASKS_ALL & ~(1U << i);
        if (approval_decide(&posture, action).course != usual)
            return names[i];
    }
    return "";
}

DEFINE_TEST(the_manual_has_the_current_table)
{
    static const struct posture columns[] = {
        {MODE_WORKSPACE_WRITE, .asks = ASKS_ALL},
        {MODE_READ_ONLY, .asks = ASKS_ALL},
        {MODE_WORKSPACE_WRITE, .asks = ASKS_ALL, .untrusted = true},
        {MODE_WORKSPACE_WRITE, .never = true},
        {MODE_FULL_ACCESS, .never = true},
    };
    static const struct {
        const char *name;
        struct action action;
    } rows[] = {
        {"A command", {.kind = ACTION_COMMAND}},
        {"A destructive command", {ACTION_COMMAND, .destructive = true}},
        {"A command with an `allow` rule", {ACTION_COMMAND, .stance = STANCE_ALLOW}},
        {"A command with a `prompt` rule", {ACTION_COMMAND, .stance = STANCE_PROMPT}},
        {"A command with a `forbidden` rule", {ACTION_COMMAND, .stance = STANCE_FORBIDDEN}},
        {"A command that is to leave the sandbox", {ACTION_COMMAND, .leaves = true}},
        {"A patch", {.kind = ACTION_PATCH}},
        {"A blocked call", {.kind = ACTION_BLOCK}},
        {"A blocked host with an `allow` rule", {ACTION_BLOCK, .stance = STANCE_ALLOW}},
        {"A blocked host with a `deny` rule", {ACTION_BLOCK, .stance = STANCE_FORBIDDEN}},
        {"A request for permissions", {.kind = ACTION_PERMISSIONS}},
        {"An MCP tool with no annotations", {.kind = ACTION_TOOL}},
        {"A read-only tool", {ACTION_TOOL, .hints = {.read_only = true}}},
        {"A read-only tool that is also destructive",
         {ACTION_TOOL, .hints = {.read_only = true, .destructive = true}}},
        {"A tool that is neither destructive nor open-world",
         {ACTION_TOOL, .hints = {.additive = true, .closed_world = true}}},
        {"The same in approval mode `writes`",
         {ACTION_TOOL, .tool_mode = TOOL_WRITES,
          .hints = {.additive = true, .closed_world = true}}},
        {"A read-only tool in mode `writes`",
         {ACTION_TOOL, .tool_mode = TOOL_WRITES, .hints = {.read_only = true}}},
        {"Any tool in mode `prompt`", {ACTION_TOOL, .tool_mode = TOOL_PROMPT}},
        {"Any tool in mode `approve`", {ACTION_TOOL, .tool_mode = TOOL_APPROVE}},
        {"An MCP server's question", {.kind = ACTION_ELICITATION}},
    };
    AUTO_BUFFER struct buffer table = {0};
    buffer_add_text(&table, "| | `on-request` | and read-only | and untrusted | `never` | `--yolo` "
                            "| Granular switch |\n|---|---|---|---|---|---|---|\n");
    ARRAY_EACH (row, rows) {
        buffer_printf(&table, "| %s |", row->name);
        ARRAY_EACH (posture, columns)
            buffer_printf(&table, " %s |", cell(posture, &row->action));
        buffer_printf(&table, " %s |\n", switch_for(&row->action));
    }
    const char *page =
        read_file(&fixture.arena, AT_FDCWD, DOCS_FOLDER "/approvals.md", 1 << 20, NULL);
    assert_non_null(page);
    if (strstr(page, TEXT("\n\n%s\n", buffer_text(&table))))
        return;
    (void)fputs(buffer_text(&table), stdout);
    fail_msg("put the table above into docs/approvals.md");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_case_keeps_the_promises),
        TEST(the_manual_has_the_current_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
