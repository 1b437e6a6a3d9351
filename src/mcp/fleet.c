#include "mcp/fleet.h"

#include "config/servers.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

struct worker {
    pthread_t thread;
    bool is_running;
};

static void *open_one(void *server)
{
    (void)mcp_open(server);
    return NULL;
}

static void *close_one(void *server)
{
    mcp_close(server);
    return NULL;
}

static bool is_wanted(void *abandoned)
{
    return !atomic_load((atomic_bool *)abandoned);
}

static void join(pthread_t thread, const struct waiter *waiter, atomic_bool *abandoned)
{
    for (;;) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        long nanoseconds = until.tv_nsec + WAITER_TICK_MS * 1000000L;
        until =
            (struct timespec){until.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
        if (pthread_timedjoin_np(thread, NULL, &until) == 0)
            return;
        if (waiter_tick(waiter, &(struct error){0}) < 0)
            atomic_store(abandoned, true);
    }
}

/* The caller's thread alone takes signals and ticks the waiter. */
static void for_all(struct fleet *fleet, void *(*work)(void *), const struct waiter *waiter,
                    atomic_bool *abandoned)
{
    struct worker *workers = calloc(fleet->count, sizeof *workers);
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (size_t i = 0; workers && i < fleet->count; i++)
        workers[i].is_running =
            pthread_create(&workers[i].thread, NULL, work, &fleet->items[i]) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    for (size_t i = 0; i < fleet->count; i++) {
        if (workers && workers[i].is_running)
            join(workers[i].thread, waiter, abandoned);
        else
            work(&fleet->items[i]);
    }
    free(workers);
}

int fleet_open(struct fleet *fleet, const struct settings *settings, const struct value *only,
               struct waiter waiter, struct error *error)
{
    *fleet = (struct fleet){0};
    const struct value *tables = value_get(settings->root, "mcp_servers");
    if (!servers_any_enabled(settings))
        return 0;
    struct fleet opening = {calloc(tables->count, sizeof *opening.items), 0};
    if (!opening.items)
        return error_no_memory(error);
    atomic_bool abandoned = false;
    VALUE_EACH (table, tables)
        if (server_is_enabled(table) && (!only || table == only))
            opening.items[opening.count++].peer = (struct mcp_peer){
                .settings = settings, .table = table, .waiter = {is_wanted, &abandoned}};
    /* The waiter may look at the fleet, so that stays empty until the threads are done. */
    for_all(&opening, open_one, &waiter, &abandoned);
    *fleet = opening;
    VECTOR_EACH (server, fleet)
        server->peer.waiter = waiter;
    return waiter_tick(&waiter, error);
}

void fleet_close(struct fleet *fleet)
{
    VECTOR_EACH (server, fleet)
        server->peer.waiter = (struct waiter){0};
    atomic_bool abandoned = false;
    if (fleet->count > 0)
        for_all(fleet, close_one, &(struct waiter){0}, &abandoned);
    free(fleet->items);
    *fleet = (struct fleet){0};
}
