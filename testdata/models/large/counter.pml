/* The Shared Counter of Singla and others: N processes each add 1 to a counter, TIMES times.
   With -DRACE they read and write it in two steps, and the assertion fails. */
#ifndef N
#define N 3
#endif
#ifndef TIMES
#define TIMES 5
#endif

int total;
int finished;

proctype adder() {
	int round = 1;
	int read;
	do
	:: round > TIMES -> break
	:: else ->
#ifdef RACE
		read = total + 1;
		total = read;
#else
		total++;
#endif
		round++
	od;
	finished++
}

init {
	int started = 1;
	do
	:: started > N -> break
	:: else -> started++; run adder()
	od;
	finished == N;
	assert(total == N * TIMES)
}
