/* The tables of subcommands and options agree with each other. */
#include "base/words.h"
#include "cli/option_table.h"
#include "support.h"

#include <string.h>

static void each_switch_is_a_group_or_an_option(void **state)
{
    (void)state;
    char word[WORD_SIZE];
    for (const struct command *command = commands; command->name; command++) {
        for (const char *rest = command->switches; words_next(&rest, word);) {
            bool known = words_contain(GROUP_NAMES, word);
            OPTION_EACH (option)
                known |= strcmp(option_name(option), word) == 0;
            if (!known)
                fail_msg("stile %s names %s", command->name, word);
        }
    }
}

static void each_option_for_users_is_in_some_help(void **state)
{
    (void)state;
    OPTION_EACH (option) {
        bool listed = false;
        for (const struct command *command = commands; command->name; command++)
            listed |= option->summary && command->summary && option_belongs_to(option, command);
        if (!listed && option->group != GROUP_UNLISTED && strcmp(option->names, "--control") != 0)
            fail_msg("no help has %s", option->names);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_switch_is_a_group_or_an_option),
        cmocka_unit_test(each_option_for_users_is_in_some_help),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
