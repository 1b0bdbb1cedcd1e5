/* A server loses a buffer whenever a client cancels between the grant and the transfer. In the end none is left: a deadlock. */
#ifndef N
#define N 40 /* buffers */
#endif
#define CLIENTS 5

mtype = { ask, grant, put, cancel, done };
chan requests = [CLIENTS] of { mtype, byte };
chan replies[CLIENTS] = [1] of { mtype };
byte spare = N, stored[CLIENTS];

active [CLIENTS] proctype client() {
	do
	:: requests!ask, _pid;
		replies[_pid]?grant;
		if
		:: requests!put, _pid
		:: stored[_pid] == 3 -> requests!cancel, _pid
		fi;
		replies[_pid]?done
	od
}

active proctype server() {
	byte who;
	do
	:: atomic { spare > 0 && requests??[ask, _] -> requests??ask, who; spare-- }; replies[who]!grant
	:: requests??put, who -> stored[who] = (stored[who] + 1) % 4; spare++; replies[who]!done
	:: requests??cancel, who -> stored[who] = 0; replies[who]!done
	od
}
