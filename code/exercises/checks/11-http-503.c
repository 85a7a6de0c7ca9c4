/* Counts the clients that are told to return in each second, and checks the counts. */
#include "marker.h"

enum {
    SECONDS = 100
};

static void try_crowds(int per_second)
{
    static const struct {
        int second, clients;
    } crowds[] = {{0, 50}, {2, 20}, {40, 3}, {41, 30}};
    struct diary diary = {0};
    int due[SECONDS] = {0};

    for (size_t i = 0; i < sizeof crowds / sizeof *crowds; i++)
        for (int client = 1; client <= crowds[i].clients; client++) {
            int now = crowds[i].second, room = now + 1;

            while (due[room] == per_second)
                room++;
            given(
                "the pool serves %d a second, and client %d of %d is refused in second "
                "%d. The next second with room is %d",
                per_second, client, crowds[i].clients, now, room);
            long long delay = book_retry(&diary, now, per_second);
            expect(delay == room - now, "said Retry-After: %lld" SHOULD "say %d", delay,
                   room - now);
            due[room]++;
        }
}

void check(void)
{
    try_crowds(15);
    try_crowds(4);
}
