/* A sliding puzzle of three rows. The assertion says that it is never solved. */
#define WIDTH 4
#define CELLS (3 * WIDTH)

byte tile[CELLS] = { 0, 11, 10, 9, 8, 7, 6, 5, 4, 3, 1, 2 };
byte hole;

inline slide(to) { tile[hole] = tile[to]; hole = to; tile[hole] = 0 }

active proctype player() {
	do
	:: d_step { hole % WIDTH > 0 -> slide(hole - 1) }
	:: d_step { hole % WIDTH < WIDTH - 1 -> slide(hole + 1) }
	:: d_step { hole >= WIDTH -> slide(hole - WIDTH) }
	:: d_step { hole < CELLS - WIDTH -> slide(hole + WIDTH) }
	:: tile[0] == 1 && tile[1] == 2 && tile[2] == 3 && tile[3] == 4 && tile[4] == 5 && tile[5] == 6 && tile[6] == 7 && tile[7] == 8 ->
		assert(false)
	od
}
