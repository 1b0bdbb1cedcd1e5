/* Selective repeat over lossy links, with a window of one more than half the sequence numbers.
   An old frame can be taken for a new one. */
#ifndef N
#define N 7 /* the window */
#endif
#define NUMBERS (2 * N - 1)
#define AHEAD(a, b) (((a) + NUMBERS - (b)) % NUMBERS)

chan frames = [3] of { byte, bit };
chan acks = [3] of { byte };

active proctype sender() {
	byte oldest, fresh, number;
	bit lap[NUMBERS];
	bool acked[NUMBERS];
	do
	:: AHEAD(fresh, oldest) < N -> frames!fresh, lap[fresh]; fresh = (fresh + 1) % NUMBERS
	:: acks?number -> acked[number] = AHEAD(number, oldest) < AHEAD(fresh, oldest)
	:: acked[oldest] -> acked[oldest] = false; lap[oldest] = !lap[oldest]; oldest = (oldest + 1) % NUMBERS
	:: oldest != fresh && nfull(frames) -> frames!oldest, lap[oldest]
	od
}

active proctype receiver() {
	byte due, number;
	bit lap[NUMBERS], sent;
	bool arrived[NUMBERS];
	do
	:: frames?number, sent ->
		if
		:: AHEAD(number, due) < N -> assert(sent == lap[number]); arrived[number] = true
		:: else
		fi;
		if
		:: acks!number
		:: skip
		fi
	:: frames?_, _
	:: arrived[due] -> arrived[due] = false; lap[due] = !lap[due]; due = (due + 1) % NUMBERS
	od
}
