#include <stdio.h>

/* The total may lie among what is summed, or among what is written. */
static void add_up(long *total, long *from, int n) {
    for (int j = 0; j < n; j++) *total += from[j];
}

static void add_and_clear(long *total, long *from, int n) {
    for (int j = 0; j < n; j++) {
        *total += from[j] + j;
        from[j] = 1;
    }
}

int main(void) {
    long row[40];
    for (int at = 0; at < 40; at += 13) {
        for (int j = 0; j < 40; j++) row[j] = j * j;
        add_up(&row[at], row, 40);
        printf("%ld ", row[at]);
        add_and_clear(&row[at], row, 40);
        printf("%ld\n", row[at]);
        add_up(NULL, row, at - 39);
    }
}
