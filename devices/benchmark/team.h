/* team.h: times a loop that all threads of a team run at once. */
#pragma once

#include <glib.h>
#include <pthread.h>

typedef struct Team Team;

/* One thread's part of a try, which it does `repeats` times. It returns its operations or bytes. */
typedef double (*TeamLoop)(const Team *team, unsigned member);

struct Team {
    unsigned size;
    size_t repeats;
    void *memory; /* the caller's */

    pthread_barrier_t barrier;
    gint n_joined;
    TeamLoop loop; /* NULL sends the members home */
    GPtrArray *members;
};

/* The calling thread is a member. It ends with team_free(). */
Team *team_new(unsigned size, void *memory);
void team_free(Team *team);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Team, team_free)

/* Returns the shortest time, and sets `done` to what all members did in it. */
double team_best_ns(Team *team, TeamLoop loop, int tries, double *done);

/* Returns the most that they do in a nanosecond, in tries that last at least `least_ns`. */
double team_rate(Team *team, TeamLoop loop, int tries, double least_ns);
