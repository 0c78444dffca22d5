/* Forks, execs and loads libraries in turn. Each stage spins in a function of its own. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile unsigned long sink;

static void spin(void)
{
	for (long i = 0; i < 20000000; i++)
		sink += i;
}

static void in_child(void)
{
	spin();
}

/* Its call is its caller's last instruction, so the return address is in the next function. */
_Noreturn static void farewell(void)
{
	spin();
	exit(0);
}

_Noreturn static void after_exec(void)
{
	farewell();
}

static void use_plugin(const char *path, const char *name)
{
	void *plugin = dlopen(path, RTLD_NOW);
	void *symbol = plugin ? dlsym(plugin, name) : NULL;
	void (*work)(void);
	if (!symbol)
		exit(1);
	memcpy(&work, &symbol, sizeof work);
	work();
	dlclose(plugin);
}

int main(int argc, char **argv)
{
	if (argc == 1)
		after_exec();
	if (fork() == 0) {
		in_child();
		execl(argv[1], argv[1], NULL);
		return 1;
	}
	wait(NULL);
	use_plugin("./libone.so", "first_work");
	use_plugin("./libtwo.so", "other_work");
	return 0;
}
