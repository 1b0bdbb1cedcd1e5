/* Cycles, and claims that are written out. */
byte x;
chan c = [1] of { bit };

active proctype counter() { do :: x < 2 -> x++ :: x == 2 -> accept: x = 0 od }
active proctype pinger() { do :: c!1; c?_ :: x == 7 -> progress: x = 8 od }
active proctype brief() { _nr_pr > 2 }

never often { do :: true :: x == 1 -> accept: x != 1 od }
never counts { _nr_pr == 4; do :: true :: atomic { x == 2 -> assert(x != 2) } od }
never ends { do :: x == 2 -> break :: else od }
ltl unlisted { (x == 0) W (x == 5) }
ltl after_it { [] (x < 2) }
