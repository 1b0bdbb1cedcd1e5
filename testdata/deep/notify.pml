/* A bounded buffer whose monitor wakes one waiter, of either kind. All can end up waiting: a deadlock. */
#ifndef N
#define N 7 /* slots; there is one thread more than twice as many */
#endif
#define THREADS (2 * N + 1)

byte items, waiters;
bool waiting[THREADS];

inline notify() {
	if
	:: waiters == 0
	:: else ->
		do
		:: waiting[i] -> break
		:: passed + waiting[i] < waiters -> passed = passed + waiting[i]; i++
		od;
		waiting[i] = false; waiters--; i = 0; passed = 0
	fi
}

inline wait() { waiting[_pid] = true; waiters++ }

active [N + 1] proctype producer() {
	byte i, passed;
	do
	:: atomic { !waiting[_pid] -> if :: items == N -> wait() :: else -> items++; notify() fi }
	od
}

active [N] proctype consumer() {
	byte i, passed;
	do
	:: atomic { !waiting[_pid] -> if :: items == 0 -> wait() :: else -> items--; notify() fi }
	od
}
