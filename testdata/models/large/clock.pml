/* Thousands of narrow levels: a clock counts to TICKS, while N switches go on and off. */
#ifndef N
#define N 4
#endif
#ifndef TICKS
#define TICKS 3000
#endif

bit on[N];
int time;

active [N] proctype switcher() {
	do
	:: on[_pid] = !on[_pid]
	od
}

active proctype clock() {
end:	do
	:: d_step { time < TICKS; time++ }
	od
}
