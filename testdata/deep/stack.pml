/* A lock-free stack whose top carries a tag against ABA. The tag wraps round, so a thread that sleeps
   long enough pops a node that another holds. */
#ifndef N
#define N 32 /* values of the tag */
#endif
#define NODES 4
#define NONE NODES

byte top, tag, next[NODES] = { 1, 2, 3, NONE };
bool held[NODES];

active [4] proctype thread() {
	byte node, seen, stamp, after;
	do
	:: atomic { top != NONE -> node = top; stamp = tag };
		after = next[node];
		atomic {
			if
			:: top == node && tag == stamp -> top = after; tag = (tag + 1) % N; assert(!held[node]); held[node] = true
			:: else -> node = NONE
			fi
		};
		do
		:: node == NONE -> break
		:: else ->
			atomic { seen = top; stamp = tag };
			next[node] = seen;
			atomic {
				if
				:: top == seen && tag == stamp -> held[node] = false; top = node; tag = (tag + 1) % N; node = NONE
				:: else
				fi
			}
		od
	od
}
