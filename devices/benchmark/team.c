/* Runs a team's threads in step, from one barrier to the next. */
#include "devices/benchmark/team.h"

#include "devices/base/clock.h"

#include <math.h>

static void *serve(void *data)
{
    Team *team = data;
    unsigned member = (unsigned)g_atomic_int_add(&team->n_joined, 1) + 1;

    for (pthread_barrier_wait(&team->barrier); team->loop != NULL;
         pthread_barrier_wait(&team->barrier)) {
        team->loop(team, member);
        pthread_barrier_wait(&team->barrier);
    }
    return NULL;
}

Team *team_new(unsigned size, void *memory)
{
    Team *team = g_new(Team, 1);

    *team = (Team){ .size = size, .repeats = 1, .memory = memory, .members = g_ptr_array_new() };
    pthread_barrier_init(&team->barrier, NULL, size);
    while (team->members->len + 1 < size) {
        g_ptr_array_add(team->members, g_thread_new("benchmark", serve, team));
    }
    return team;
}

void team_free(Team *team)
{
    team->loop = NULL;
    pthread_barrier_wait(&team->barrier);
    for (guint i = 0; i < team->members->len; i++) {
        g_thread_join(team->members->pdata[i]);
    }
    pthread_barrier_destroy(&team->barrier);
    g_ptr_array_unref(team->members);
    g_free(team);
}

double team_best_ns(Team *team, TeamLoop loop, int tries, double *done)
{
    double shortest_ns = INFINITY;

    team->loop = loop;
    for (int i = 0; i < tries; i++) {
        int64_t start_ns = clock_ns();

        pthread_barrier_wait(&team->barrier);
        *done = team->size * loop(team, 0);
        pthread_barrier_wait(&team->barrier);
        shortest_ns = fmin(shortest_ns, clock_since_ns(start_ns));
    }
    return fmax(shortest_ns, 1);
}

double team_rate(Team *team, TeamLoop loop, int tries, double least_ns)
{
    double done = 0;

    for (team->repeats = 1; team_best_ns(team, loop, 2, &done) < least_ns;) {
        team->repeats *= 4;
    }
    double elapsed_ns = team_best_ns(team, loop, tries, &done);

    return done / elapsed_ns;
}
