/* Philosophers who read between meals. All may take their left fork at once: a deadlock. */
#ifndef N
#define N 14
#endif

bool taken[N];
byte eating;

active [N] proctype philosopher() {
	byte pages;
	do
	:: pages < 3 -> pages++
	:: pages == 3 ->
		atomic { !taken[_pid] -> taken[_pid] = true };
		atomic { !taken[(_pid + 1) % N] -> taken[(_pid + 1) % N] = true; eating++ };
		atomic { eating--; taken[(_pid + 1) % N] = false };
		taken[_pid] = false;
		pages = 0
	od
}
