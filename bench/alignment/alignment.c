/* Measures dynamic programming on a table: the edit distance and longest common subsequence of two sequences. */
#include <stdio.h>

#define LONGEST 500

static int a[LONGEST + 1], b[LONGEST + 1], table[LONGEST + 1][LONGEST + 1];
static int seed = 1;

static int next_random(int bound) {
    seed = seed * 1061 % 999983;
    return seed % bound;
}

static int min(int x, int y) { return x < y ? x : y; }
static int max(int x, int y) { return x > y ? x : y; }

static int edit_distance(int n) {
    for (int i = 0; i <= n; i++)
        table[i][0] = table[0][i] = i;
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++) {
            int replaced = table[i - 1][j - 1] + (a[i] != b[j]);
            table[i][j] = min(replaced, min(table[i - 1][j], table[i][j - 1]) + 1);
        }
    return table[n][n];
}

static int common_length(int n) {
    for (int i = 0; i <= n; i++)
        table[i][0] = table[0][i] = 0;
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= n; j++)
            if (a[i] == b[j])
                table[i][j] = table[i - 1][j - 1] + 1;
            else
                table[i][j] = max(table[i - 1][j], table[i][j - 1]);
    return table[n][n];
}

int main(void) {
    int n, rounds, distances = 0, lengths = 0;
    if (scanf("%d %d", &n, &rounds) != 2)
        return 1;
    for (int round = 0; round < rounds; round++) {
        for (int i = 1; i <= n; i++) {
            a[i] = next_random(20);
            b[i] = next_random(20);
        }
        distances += edit_distance(n);
        lengths += common_length(n);
    }
    printf("%d %d\n", distances, lengths);
    return 0;
}
