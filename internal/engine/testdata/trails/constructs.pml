/* The constructs whose numbers or steps in a trail are special. */
mtype = { ask, tell };
chan meet = [0] of { mtype, byte };
chan box = [2] of { byte };
byte total, seen;

inline add(n) { d_step { total = total + n; if :: total > 9 -> total = 9 :: else fi } }

proctype helper(byte n)
{
	byte i;
	for (i : 1 .. n) { add(i) }
	atomic { do :: n > 1 -> n-- :: n <= 1 -> break od }
	atomic { seen++; box!i; box!i; box!i; seen++ }
}

active proctype server()
{
	byte v, w;
here:	goto serve;
serve:	{ meet?ask,v; w = v; w++; printf("%d\n", w); meet!tell,w } unless { total > 200 };
	atomic { timeout -> box?_; if :: seen > 0 :: else -> seen = 7 fi };
	byte late = 3;
	box??eval(late);
	assert(late + w == 0);
	box?9
}

active proctype client()
{
	byte v;
	server@here || true;
	select (v : 1 .. 2);
	atomic { meet!ask,v; meet?tell,v };
	run helper(2);
progress: goto done;
done:	skip
}

proctype unused() { total = 1; if :: total++ :: total-- fi; atomic { seen = 1; seen = 2 } }
