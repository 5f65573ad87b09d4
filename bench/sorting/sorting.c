/* Measures sorting with a comparison function: a table of runners, put in two orders by `qsort`. */
#include <stdio.h>
#include <stdlib.h>

#define MOST 50000

typedef struct { int number, age, seconds; } Runner;

static Runner runners[MOST];
static int seed = 1, checksum;

static int next_random(int bound) {
    seed = seed * 1061 % 999983;
    return seed % bound;
}

static int by_time(const void *left, const void *right) {
    const Runner *a = left, *b = right;
    if (a->seconds != b->seconds)
        return a->seconds - b->seconds;
    return a->number - b->number;
}

static int oldest_first(const void *left, const void *right) {
    const Runner *a = left, *b = right;
    if (a->age != b->age)
        return b->age - a->age;
    return a->number - b->number;
}

static void record_order(int n) {
    for (int i = 0; i < n; i++)
        checksum = (checksum * 31 + runners[i].number) % 1000003;
}

int main(void) {
    int n, rounds;
    if (scanf("%d %d", &n, &rounds) != 2)
        return 1;
    for (int round = 0; round < rounds; round++) {
        for (int i = 0; i < n; i++) {
            runners[i].number = i + 1;
            runners[i].age = 18 + next_random(60);
            runners[i].seconds = 7500 + next_random(14000);
        }
        qsort(runners, n, sizeof(Runner), by_time);
        record_order(n);
        qsort(runners, n, sizeof(Runner), oldest_first);
        record_order(n);
    }
    printf("%d %d\n", checksum, runners[0].number);
    return 0;
}
