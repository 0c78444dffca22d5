#include "base/signals.h"

#include "base/memory.h"

static const int fatal_signals[] = { SIGHUP,  SIGINT,  SIGQUIT, SIGPIPE, SIGALRM,
				     SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU };
static struct prof_last_act *acts;

static void act_and_die(int signal_number)
{
	for (const struct prof_last_act *act = acts; act; act = act->next)
		act->handler(signal_number);
	signal(signal_number, SIG_DFL);
	raise(signal_number);
}

static void catch_signals(const int *signals, size_t count)
{
	struct sigaction action = { .sa_handler = act_and_die }, before;
	sigfillset(&action.sa_mask);
	for (size_t i = 0; i < count; i++)
		if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
			sigaction(signals[i], &action, NULL);
}

void prof_on_fatal_signal(struct prof_last_act *act)
{
	act->next = acts;
	acts = act;
	catch_signals(fatal_signals, PROF_COUNT_OF(fatal_signals));
}

void prof_count_crashes_as_fatal(void)
{
	static const int crashes[] = { SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL };
	catch_signals(crashes, PROF_COUNT_OF(crashes));
}

sigset_t prof_signals_hold(void)
{
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	return before;
}

void prof_signals_let_go(const sigset_t *before)
{
	pthread_sigmask(SIG_SETMASK, before, NULL);
}

bool prof_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
	sigset_t before = prof_signals_hold();
	bool started = pthread_create(thread, NULL, run, argument) == 0;
	prof_signals_let_go(&before);
	return started;
}

void prof_semaphore_wait(sem_t *semaphore)
{
	while (sem_wait(semaphore) < 0)
		continue;
}
