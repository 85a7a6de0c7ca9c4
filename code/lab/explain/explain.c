/* poollab explain: the command line. */
#include "cli/options.h"
#include "cli/settings.h"
#include "explanation.h"
#include "lab/commands.h"
#include "must.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "poollab explain [OPTION...] [KEY=VALUE...]\n\n"
    "Says what a pool's settings add up to: when it queues, grows and refuses, which\n"
    "settings do nothing, and what to set instead. Write the keys as you have them:\n\n"
    "  Spring Boot  core-size, spring.task.execution.pool.max-size, "
    "SPRING_TASK_...\n"
    "  Spring bean  corePoolSize, maxPoolSize, queueCapacity, keepAliveSeconds\n"
    "  JDK          corePoolSize, maximumPoolSize, workQueue, keepAliveTime, handler\n"
    "  Tomcat       maxThreads, minSpareThreads, maxQueueSize, "
    "server.tomcat.threads.max\n\n"
    "Without --preset, the spelling decides which pool is meant.";

static const char examples[] =
    "  poollab explain core-size=4 max-size=12\n"
    "  poollab explain --preset tomcat --max 50 --queue 100\n"
    "  poollab explain server.tomcat.threads.max=400 server.tomcat.accept-count=50\n"
    "  poollab explain '<Executor name=\"web\" maxThreads=\"150\"/>'\n"
    "  poollab explain \"$(cat application.yml)\"\n";

/* The pool options are taken as text, because they mean nothing until the words have
 * chosen a preset. Returns the index of the first word. */
static int read_options(struct words *words, int argc, char **argv)
{
    const char *values[KEY_COUNT];
    int first_word =
        options_parse(argc, argv,
                      (struct command_line){usage, examples, .pool_text = values,
                                            .takes_words = true});

    if (values[KEY_MAX_WAIT])
        die(EXIT_BAD_INPUT, "--max-wait: no Java pool has it; try poollab simulate");
    for (size_t i = 0; setting_keys[i]; i++)
        if (values[i])
            words_add_option(words, setting_keys[i], values[i]);
    return first_word;
}

/* On a java command line, a property is written --a.b=1 or -Da.b=1. Those are words,
 * not options, and so is another pool's name with dashes in front. */
static bool is_dashed_word(const char *argument)
{
    char key[WORD_SIZE];

    if (strncmp(argument, "--", 2) != 0 && strncmp(argument, "-D", 2) != 0)
        return false;
    snprintf(key, sizeof key, "%.*s", (int)strcspn(argument + 2, "="), argument + 2);

    const struct spelling *spelling = spelling_find(key, 1U << PLAIN);
    return spelling ? spelling->pools != ANY_POOL : strchr(key, '.') != NULL;
}

/* Joins the arguments again, since the shell splits `core-size: 4` in two. */
static void read_words(struct words *words, int count, char **arguments)
{
    size_t size = 1, used = 0;

    for (int i = 0; i < count; i++)
        size += strlen(arguments[i]) + 1;
    char *text = must_allocate(size, 1);
    for (int i = 0; i < count; i++)
        used += (size_t)snprintf(text + used, size - used, "%s ", arguments[i]);
    words_read(words, text);
    free(text);
}

static void print_others(const struct words *words)
{
    for (size_t i = 0; i < words->other_count; i++)
        printf("%s is not a pool setting; ignored.\n", words->others[i]);
    if (words->other_count && words->count)
        putchar('\n');
}

int explain_command(int argc, char **argv)
{
    struct words words = {0};
    struct reading readings[2];

    for (int i = 1; i < argc; i++)
        if (is_dashed_word(argv[i]))
            argv[i] += 2;
    int first_word = read_options(&words, argc, argv);
    read_words(&words, argc - first_word, argv + first_word);
    if (words.count + words.other_count == 0)
        die(EXIT_BAD_INPUT, "explain: needs a preset or a setting; try --help");

    size_t pools = words.count ? read_pools(&words, readings) : 0;
    print_others(&words);
    if (pools > 1)
        puts("These settings describe two pools, and neither limits the other.\n");
    for (size_t i = 0; i < pools; i++) {
        if (i > 0)
            putchar('\n');
        print_explanation(&readings[i], &words);
    }
    return EXIT_SUCCESS;
}
