/* What must still be done when a signal ends the program. */
#ifndef PROF_BASE_SIGNALS_H
#define PROF_BASE_SIGNALS_H
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>

/* The handler runs with all signals blocked, and may make only system calls. */
struct prof_last_act {
	void (*handler)(int signal_number);
	struct prof_last_act *next;
};

/* Give each act once. A signal that was ignored stays so. */
void prof_on_fatal_signal(struct prof_last_act *act);

/* The acts are then done after a crash too. */
void prof_count_crashes_as_fatal(void);
/* Holds signals off this thread, and off those that it starts, until the result is given back. */
sigset_t prof_signals_hold(void);
void prof_signals_let_go(const sigset_t *before);
/* Signals from outside are for the main thread, so the new one holds them off. */
bool prof_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);
/* Goes on waiting after a signal. */
void prof_semaphore_wait(sem_t *semaphore);
#endif
