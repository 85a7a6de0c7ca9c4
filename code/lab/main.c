/* poollab: finds the command and runs it. */
#include "lab/commands.h"
#include "must.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
    const char *example;
} commands[] = {
    {"explain", explain_command, "list a service's pools, and what is wrong",
     "code/examples/shop"},
    {"simulate", simulate_command, "put a model of a pool under load, in virtual time",
     "--rate 50 --task-time 100ms --core 4 --max 4 --queue 0"},
    {"size", size_command, "choose the threads and the queue for a load",
     "--rate 300 --p50 40ms --p99 900ms --timeout 2s"},
    {"replay", replay_command, "play a scenario on a real pool, a step at a time",
     "tests/scenarios/named/bounded-queue.scenario"},
    {"quiz", quiz_command, "ask what happens to a task, and give the key", "--seed 7"},
    {0},
};

static void print_help(void)
{
    puts("Usage: poollab COMMAND [ARGUMENT...]\n\nCommands:");
    for (const struct command *command = commands; command->name; command++)
        printf("  %-10s %s\n", command->name, command->summary);
    puts("\nExamples:");
    for (const struct command *command = commands; command->name; command++)
        printf("  poollab %s %s\n", command->name, command->example);
    puts("\nEach command has its own --help.");
}

int main(int argc, char **argv)
{
    must_write_output();
    if (argc < 2)
        die(EXIT_BAD_INPUT, "poollab: needs a command; try --help");

    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 ||
        strcmp(name, "help") == 0) {
        print_help();
        return EXIT_SUCCESS;
    }
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(name, command->name) == 0)
            return command->run(argc - 1, argv + 1);
    die(EXIT_BAD_INPUT, "%.*s: unknown command; try --help", (int)strcspn(name, "\r\n"),
        name);
}
