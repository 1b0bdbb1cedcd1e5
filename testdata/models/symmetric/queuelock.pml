/* The queue lock of Mellor-Crummey and Scott. An id is _pid + 1, and 0 is nobody.
 * With -DONE the second process does not wait for its predecessor, and with -DALL none does. */
#ifndef N
#define N 4
#endif
#define me (_pid + 1)

byte tail, inside;
byte next[N + 1];
bool locked[N + 1];

active [N] proctype user() {
	byte before;
end:	do
	:: atomic { before = tail; tail = me };
	   if
	   :: before != 0 ->
	      locked[me] = true;
	      next[before] = me;
#if defined(ONE)
	      !locked[me] || me == 2
#elif !defined(ALL)
	      !locked[me]
#endif
	   :: else
	   fi;
	   inside++;
	   assert(inside == 1);
	   inside--;
	   if
	   :: atomic { tail == me -> tail = 0 }
	   :: next[me] != 0 -> atomic { locked[next[me]] = false; next[me] = 0 }
	   fi
	od
}

ltl exclusion { [] (inside <= 1) }
ltl rests { [] <> (tail == 0) }
