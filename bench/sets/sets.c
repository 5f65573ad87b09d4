/* Measures sets, here as bit masks: counts the solutions of sudoku puzzles with random cells left blank. */
#include <stdio.h>

#define ALL_DIGITS 0x3FEu
#define ENOUGH 20

static int grid[9][9];
static unsigned in_row[9], in_column[9], in_box[9];
static int seed = 1, solutions, tries;

static int next_random(int bound) {
    seed = seed * 1061 % 999983;
    return seed % bound;
}

static int box(int r, int c) { return r / 3 * 3 + c / 3; }

static unsigned candidates(int r, int c) {
    return ALL_DIGITS & ~(in_row[r] | in_column[c] | in_box[box(r, c)]);
}

static int size(unsigned digits) {
    int count = 0;
    for (int d = 1; d <= 9; d++)
        if (digits & (1u << d))
            count++;
    return count;
}

static void place(int r, int c, int d) {
    grid[r][c] = d;
    in_row[r] |= 1u << d;
    in_column[c] |= 1u << d;
    in_box[box(r, c)] |= 1u << d;
}

static void lift(int r, int c, int d) {
    grid[r][c] = 0;
    in_row[r] &= ~(1u << d);
    in_column[c] &= ~(1u << d);
    in_box[box(r, c)] &= ~(1u << d);
}

static void solve(void) {
    int fewest = 10, best_r = 0, best_c = 0;
    for (int r = 0; r < 9; r++)
        for (int c = 0; c < 9; c++)
            if (grid[r][c] == 0) {
                int count = size(candidates(r, c));
                if (count < fewest) {
                    fewest = count;
                    best_r = r;
                    best_c = c;
                }
            }
    if (fewest == 10) {
        solutions++;
        return;
    }
    unsigned choices = candidates(best_r, best_c);
    for (int d = 1; d <= 9; d++)
        if ((choices & (1u << d)) && solutions < ENOUGH) {
            tries++;
            place(best_r, best_c, d);
            solve();
            lift(best_r, best_c, d);
        }
}

int main(void) {
    int puzzles, total = 0;
    if (scanf("%d", &puzzles) != 1)
        return 1;
    for (int p = 0; p < puzzles; p++) {
        for (int i = 0; i < 9; i++)
            in_row[i] = in_column[i] = in_box[i] = 0;
        for (int r = 0; r < 9; r++)
            for (int c = 0; c < 9; c++)
                if (next_random(100) < 40)
                    place(r, c, (r * 3 + r / 3 + c) % 9 + 1);
                else
                    grid[r][c] = 0;
        solutions = 0;
        solve();
        total += solutions;
    }
    printf("%d %d\n", total, tries);
    return 0;
}
