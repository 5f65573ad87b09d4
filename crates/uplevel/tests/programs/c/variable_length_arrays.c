#include <stdio.h>
static int trace(int n, int m, int grid[n][m]) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += grid[i][i] + sizeof *grid;
    return sum;
}
int main(void) {
    int n = 3, m = 4, grid[n][m], fixed_rows[2][n];
    typedef char row[n++];
    row name;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < m; j++)
            grid[i][j] = 10 * i + j;
    int (*cursor)[m] = grid;
    cursor++;
    printf("%d %d %td %zu %zu %zu\n", trace(3, m, grid), cursor[1][2], &grid[2] - cursor, sizeof grid, sizeof name, sizeof fixed_rows);
    printf("%zu %d\n", sizeof(long[n][2]), ((int (*)[n - 2])grid)[3][1]);
    for (int turn = 0; turn < 3000; turn++) {
        char large[100000 + turn];
        large[turn] = 1;
        if (large[turn])
            continue;
    }
}
