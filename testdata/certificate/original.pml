/* A producer and a consumer, with a longer buffer and more steps than they need. */
chan jobs = [4] of { byte };
byte done;

active proctype producer() {
	byte next;
	do
	:: next < 3 -> jobs!next; next++
	:: else -> break
	od
}

active proctype consumer() {
	byte job, seen;
end:	do
	:: jobs?job -> seen++; assert(job == done); done++
	od
}

ltl finishes { <> (done == 3) }
