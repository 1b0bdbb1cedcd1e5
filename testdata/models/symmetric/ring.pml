/* A token ring. The station that has the token may send a frame, which goes round with the ids of
 * its sender and its addressee. The first station makes the token.
 * With -DONE one station passes on a frame of its own that has come back, and with -DALL each does. */
#ifndef N
#define N 4
#endif
#define right ((_pid + 1) % N)

mtype = { token, frame };
chan link[N] = [1] of { mtype, byte, byte };
bool wants[N], sending[N];
byte frames;

active [N] proctype station() {
	byte from, to;
	if
	:: _pid == 0 -> link[right]!token, _pid, right
	:: else
	fi;
end:	do
	:: !wants[_pid] -> wants[_pid] = true
	:: link[_pid]?token, from, _ ->
	   assert((from + 1) % N == _pid);
	   if
	   :: wants[_pid] -> sending[_pid] = true; frames++; link[right]!frame, _pid, (_pid + 2) % N
	   :: else -> link[right]!token, _pid, right
	   fi
	:: link[_pid]?frame, from, to ->
	   assert(sending[from] && frames == 1);
	   if
	   :: from == _pid ->
	      sending[_pid] = false;
	      wants[_pid] = false;
	      frames--;
#if defined(ONE)
	      if
	      :: _pid == 2 -> link[right]!frame, from, to
	      :: else -> link[right]!token, _pid, right
	      fi
#elif defined(ALL)
	      link[right]!frame, from, to
#else
	      link[right]!token, _pid, right
#endif
	   :: else -> assert(to != from); link[right]!frame, from, to
	   fi
	od
}

ltl single { [] (frames <= 1) }
ltl quiet { <> [] (frames == 0) }
