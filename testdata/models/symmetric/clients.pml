/* N clients of one server. A request carries the client's id, which picks the channel for the
 * answer. The server lends one resource, and refuses whoever asks meanwhile.
 * With -DONE the last client also uses the resource after a refusal, and with -DALL each does. */
#ifndef N
#define N 4
#endif
#define NOBODY 255

mtype = { ask, done, granted, refused };
chan requests = [2] of { mtype, byte };
chan answers[N] = [1] of { mtype };
byte users;
bool waiting[N];

proctype client(byte id) {
	mtype answer;
end:	do
	:: waiting[id] = true;
	   requests!ask, id;
	   answers[id]?answer;
	   waiting[id] = false;
	   if
#if defined(ONE)
	   :: answer == granted || id == N - 1 ->
#elif defined(ALL)
	   :: true ->
#else
	   :: answer == granted ->
#endif
	      users++;
	      assert(users == 1);
	      users--;
	      requests!done, id
	   :: else
	   fi
	od
}

proctype server() {
	byte from, holder = NOBODY;
end:	do
	:: requests?ask, from ->
	   assert(waiting[from]);
	   if
	   :: holder == NOBODY -> holder = from; answers[from]!granted
	   :: else -> answers[from]!refused
	   fi
	:: requests?done, from ->
	   assert(from == holder);
	   holder = NOBODY
	od
}

init {
	byte i;
	atomic {
		run server();
		for (i : 0 .. N - 1) {
			run client(i)
		}
	}
}

ltl exclusion { [] (users <= 1) }
ltl used { [] <> (users == 1) }
ltl served { [] (waiting[0] -> <> !waiting[0]) }
