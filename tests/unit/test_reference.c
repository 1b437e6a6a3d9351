#include "support.h"

#include "base/file.h"
#include "cli/reference.h"

#include <fcntl.h>
#include <stdlib.h>

DEFINE_TEST(the_page_ends_with_the_current_table_of_keys)
{
    const char *page =
        read_file(&fixture.arena, AT_FDCWD, DOCS_FOLDER "/configuration.md", 1 << 20, NULL);
    assert_non_null(page);
    char *reference = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&reference, &length);
    reference_print(stream);
    assert_int_equal(fclose(stream), 0);
    bool current =
        length > 0 && strlen(page) > length && strcmp(page + strlen(page) - length, reference) == 0;
    free(reference);
    if (!current)
        fail_msg("end docs/configuration.md with the output of: stile config keys");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(the_page_ends_with_the_current_table_of_keys)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
