/* Paxos whose acceptors may restart once, and then forget what they have promised. Two values can be chosen. */
#ifndef N
#define N 5 /* acceptors */
#endif
#define PROPOSERS 3
#define QUORUM (N / 2 + 1)

mtype = { prepare, accept };
chan inbox[N] = [2 * PROPOSERS] of { mtype, byte, byte };
chan promises[PROPOSERS] = [N] of { byte, byte };
byte votes[PROPOSERS], chosen;

active [PROPOSERS] proctype proposer() {
	byte i, count, ballot, value, highest, proposal = _pid + 1;
	for (i : 0 .. N - 1) {
		if :: inbox[i]!prepare, _pid + 1, 0 :: skip fi
	}
end:
	do
	:: count < QUORUM ->
end_wait:	promises[_pid]?ballot, value;
		count++;
		if :: ballot > highest -> highest = ballot; proposal = value :: else fi
	:: else -> break
	od;
	for (i : 0 .. N - 1) {
		if :: inbox[i]!accept, _pid + 1, proposal :: skip fi
	}
}

active [N] proctype acceptor() {
	byte promised, voted, vote, ballot, value;
	bool restarted;
end:
	do
	:: inbox[_pid - PROPOSERS]?prepare, ballot, _ ->
		if :: ballot > promised -> promised = ballot; promises[ballot - 1]!voted, vote :: else fi
	:: inbox[_pid - PROPOSERS]?accept, ballot, value ->
		atomic {
			if
			:: ballot >= promised ->
				promised = ballot; voted = ballot; vote = value; votes[ballot - 1]++;
				if :: votes[ballot - 1] == QUORUM -> assert(chosen == 0 || chosen == value); chosen = value :: else fi
			:: else
			fi
		}
	:: !restarted -> restarted = true; promised = voted
	od
}
