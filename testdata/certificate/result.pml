/* Written by chanopt.
 * The original is original.pml.
 * Proved to have the original's verdict for: deadlock, assertions, finishes.
 * Assumes that Spin runs with or without weak fairness (pan -f), and without message loss (no spin -m).
 * With the new rendezvous, pan -f needs a verifier that is compiled with -DNOREDUCE.
 *
 * Version: chanopt (devel)
 * SHA-256 of what was read:
 *   340d4e4c8332b0026f4b0defcd813e07f3f8547e7a35694cede4561c15e565f5  original.pml
 * Alterations, by their places in the original:
 *   rendezvous line 2: jobs: was 4 slots (producer:0 -> consumer:1)
 *   slice      line 16: leave out 1 statement that no checked property depends on (they write consumer:seen)
 *   reset      line 9: clear producer:next after the last use
 *   reset      line 16: clear consumer:job after the last use
 * To prove it again:
 *   chanopt compare original.pml result.pml
 */
/* A producer and a consumer, with a longer buffer and more steps than they need. */
chan jobs = [0] of { byte };
byte done;

active proctype producer() {
	byte next;
	do
	:: next < 3 -> jobs!next; next++
	:: atomic { else -> next = 0 }; break
	od
}

active proctype consumer() {
	byte job;
end:	do
	:: jobs?job -> atomic { assert(job == done); job = 0 }; done++
	od
}

ltl finishes { <> (done == 3) }
