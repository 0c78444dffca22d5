/* Four ranks with a delay planted in one. Each folder here is a run of it, recorded by EZTrace 2.0:
 *
 *	mpicc plants.c -o plants && mpirun -np 4 eztrace -t openmpi ./plants NAME
 */
#include <mpi/mpi.h>
#include <string.h>
#include <unistd.h>

#define ROUNDS 5
#define WORLD MPI_COMM_WORLD

static int rank, size;
static char sent[1 << 20], received[1 << 20];

static void work(int late_rank, int milliseconds)
{
	usleep(1000 * (rank == late_rank ? milliseconds : 2));
}

/* Rank 0 waits 38 ms a round for rank 3. */
static void late_sender(void)
{
	work(3, 40);
	if (rank == 3)
		MPI_Send(sent, 8, MPI_CHAR, 0, 0, WORLD);
	if (rank == 0)
		MPI_Recv(received, 8, MPI_CHAR, 3, 0, WORLD, MPI_STATUS_IGNORE);
}

/* The same, without blocking. */
static void nonblocking(void)
{
	MPI_Request request = MPI_REQUEST_NULL;
	if (rank == 0)
		MPI_Irecv(received, 8, MPI_CHAR, 3, 0, WORLD, &request);
	work(3, 40);
	if (rank == 3)
		MPI_Isend(sent, 8, MPI_CHAR, 0, 0, WORLD, &request);
	/* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): the others wait for no request */
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* Rank 0's large message waits 38 ms a round for rank 2. */
static void late_receiver(void)
{
	work(2, 40);
	if (rank == 0)
		MPI_Send(sent, sizeof sent, MPI_CHAR, 2, 0, WORLD);
	if (rank == 2)
		MPI_Recv(received, sizeof received, MPI_CHAR, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

/* Three ranks wait 38 ms a round for rank 1. */
static void imbalance(void)
{
	work(1, 40);
	MPI_Allreduce(sent, received, 1, MPI_INT, MPI_SUM, WORLD);
}

/* Each rank waits for the one before, and works 2 ms; rank 1 works 40. */
static void chain(void)
{
	if (rank > 0)
		MPI_Recv(received, 8, MPI_CHAR, rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
	work(1, 40);
	MPI_Send(sent, 8, MPI_CHAR, (rank + 1) % size, 0, WORLD);
	if (rank == 0)
		MPI_Recv(received, 8, MPI_CHAR, size - 1, 0, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*round)(void);
	} plants[] = { { "late-sender", late_sender },
		       { "nonblocking", nonblocking },
		       { "late-receiver", late_receiver },
		       { "imbalance", imbalance },
		       { "chain", chain } };
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &size);
	MPI_Barrier(WORLD);
	for (size_t i = 0; argc == 2 && i < sizeof plants / sizeof *plants; i++)
		for (int round = 0; round < ROUNDS && strcmp(argv[1], plants[i].name) == 0; round++)
			plants[i].round();
	MPI_Barrier(WORLD);
	return MPI_Finalize();
}
