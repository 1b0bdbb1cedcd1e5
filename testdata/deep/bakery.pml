/* Lamport's bakery with tickets of one byte. If the shop is never empty they overflow, and two are served at once. */
#ifndef N
#define N 4
#endif

bool choosing[N];
byte ticket[N], inside;

active [N] proctype customer() {
	byte i, most;
	do
	:: choosing[_pid] = true;
		for (i : 0 .. N - 1) {
			most = (ticket[i] > most -> ticket[i] : most)
		}
		ticket[_pid] = most + 1;
		most = 0;
		choosing[_pid] = false;
		for (i : 0 .. N - 1) {
			!choosing[i];
			ticket[i] == 0 || ticket[i] > ticket[_pid] || (ticket[i] == ticket[_pid] && i >= _pid)
		}
		inside++;
		assert(inside == 1);
		inside--;
		ticket[_pid] = 0
	od
}
