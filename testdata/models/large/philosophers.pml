/* The Dining Philosophers. The last takes the right fork first, so there is no deadlock, unless -DGREEDY. */
#ifndef N
#define N 5
#endif

bit taken[N];
bit eats;	/* philosopher 0 */

#define RIGHT ((_pid + 1) % N)
#ifdef GREEDY
#define FIRST _pid
#define SECOND RIGHT
#else
#define FIRST (_pid == N - 1 -> RIGHT : _pid)
#define SECOND (_pid == N - 1 -> _pid : RIGHT)
#endif

active [N] proctype philosopher() {
	do
	:: d_step { !taken[FIRST]; taken[FIRST] = 1 };
	   d_step { !taken[SECOND]; taken[SECOND] = 1; eats = eats || _pid == 0 };
	   d_step { taken[FIRST] = 0; eats = eats && _pid != 0 };
	   taken[SECOND] = 0
	od
}

ltl holds_a_fork { [] (eats -> taken[0]) }
ltl never_starves { [] <> eats }
