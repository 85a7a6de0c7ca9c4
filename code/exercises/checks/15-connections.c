/* Lends the connections in the worst order: one to each task in turn. */
#include "marker.h"

static bool deadlocks(int tasks, int each, int connections)
{
    for (int held = 1; connections > 0; held++, connections -= tasks)
        if (held == each)
            return false; /* the first task of this round has all that it needs */
    return true;
}

static void try_tasks(int tasks, int each)
{
    given("%d tasks that each need %d", tasks, each);

    int connections = connections_needed(tasks, each);
    expect(!deadlocks(tasks, each, connections),
           "gave them %d, and all were left waiting" SHOULD "let one task finish",
           connections);
    expect(deadlocks(tasks, each, connections - 1),
           "gave them %d, and fewer would do" SHOULD "give the fewest that are safe",
           connections);
}

void check(void)
{
    try_tasks(4, 2);
    try_tasks(8, 3);
    try_tasks(200, 1);
    try_tasks(1, 5);
}
