/* Stations that collide wait ever longer, and one that has collided too often in a row gives up for good. */
#ifndef N
#define N 12 /* collisions in a row */
#endif
#define STATIONS 5

byte talking, lost;
bool garbled;

active [STATIONS] proctype station() {
	byte collisions, slots;
	do
	:: slots > 0 -> slots--
	:: atomic { slots == 0 && collisions < N -> talking++; garbled = garbled || talking > 1 };
		atomic {
			if
			:: garbled -> collisions++; select (slots : 0 .. collisions / 2)
			:: else -> collisions = 0
			fi;
			talking--;
			garbled = garbled && talking > 0
		}
	:: collisions == N -> lost++; break
	od
}

ltl most_stay { []<> (lost < STATIONS - 1) }
