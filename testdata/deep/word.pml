/* Processes set and clear the bits of a word. Eight values of it are forbidden. */
#ifndef N
#define N 7 /* processes, with four bits each */
#endif
#define FORBIDDEN(v) (word == ((v) & ((1 << 4 * N) - 1)))

int word;

inline flip(b) {
	word = word ^ (1 << (4 * _pid + b));
	assert(!(FORBIDDEN(92837465) || FORBIDDEN(187263540) || FORBIDDEN(50918273) || FORBIDDEN(231405968) ||
		FORBIDDEN(119283746) || FORBIDDEN(14738291) || FORBIDDEN(205061728) || FORBIDDEN(161803398)))
}

active [N] proctype flipper() {
	do
	:: d_step { flip(0) }
	:: d_step { flip(1) }
	:: d_step { flip(2) }
	:: d_step { flip(3) }
	od
}
