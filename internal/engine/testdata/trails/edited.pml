/* suggest edits this, and keeps the two assertions that can fail, and the deadlock. */
chan jobs = [4] of { byte, byte };
chan log = [8] of { byte };
byte done, noise;

active proctype boss()
{
	byte i;
	for (i : 1 .. 3) { noise = noise + i; log!noise; jobs!i,noise }
}

active proctype worker()
{
	byte job, note;
	do
	:: jobs?job,note ->
		if
		:: done++; assert(done < 3)
		:: assert(job != 1)
		fi
	od
}
