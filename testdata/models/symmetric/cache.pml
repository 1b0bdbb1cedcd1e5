/* N caches of one line, kept coherent by a directory. A cache's id is its pid less one. Before it
 * grants a write, the directory invalidates every other copy, in a loop whose order nobody sees.
 * With -DONE the first cache keeps its copy when it is told to drop it, and with -DALL each does. */
#ifndef N
#define N 4
#endif
#define NOBODY N

mtype = { read, write, drop, dropped, shared, modified };
chan toHome = [0] of { mtype, byte };
chan acks = [1] of { byte };
chan toCache[N] = [1] of { mtype };
mtype line[N];
bool holds[N];

active proctype directory() {
	mtype request;
	byte from, owner = NOBODY, i, pending;
end:	do
	:: toHome?request, from ->
	   d_step {
	      for (i : 0 .. N - 1) {
	         if
	         :: holds[i] && i != from && (request == write || i == owner) -> toCache[i]!drop; pending++
	         :: else
	         fi
	      }
	      i = 0
	   };
	   do
	   :: pending > 0 -> atomic { acks?i; holds[i] = false; pending-- }
	   :: else -> break
	   od;
	   atomic {
	      holds[from] = true;
	      owner = (request == write -> from : NOBODY);
	      toCache[from]!(request == write -> modified : shared)
	   };
	   acks?eval(from)
	od
}

active [N] proctype cache() {
	byte id = _pid - 1, i, copies;
end:	do
	:: toHome!read, id
	:: toHome!write, id
	:: atomic { toCache[id]?shared -> line[id] = shared }; acks!id
	:: atomic { toCache[id]?modified -> line[id] = modified };
	   atomic {
	      copies = 0;
	      for (i : 0 .. N - 1) {
	         copies = copies + (line[i] != 0)
	      }
	      assert(copies == 1)
	   };
	   acks!id
	:: toCache[id]?drop ->
#if defined(ONE)
	   line[id] = (id == 0 -> line[id] : 0);
#elif !defined(ALL)
	   line[id] = 0;
#endif
	   acks!id
	od
}

ltl drains { [] <> (len(acks) == 0) }
