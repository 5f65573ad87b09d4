/* Large objects start as zero, and local ones do so each time. */
#include <stdio.h>

struct table { int cells[200]; };

static int global[100000], sparse[1000] = { 1, 2 };
static _Alignas(64) char aligned[1000];

int main(void)
{
    for (int round = 1; round <= 3; round++) {
        int local[300] = { 0 }, mixed[300] = { 5, [299] = round };
        _Alignas(64) int wide[300] = { 0 };
        struct table *literal = &(struct table){ 0 };
        static long kept[100];
        printf("%d %d %d %d %d %d %ld\n", local[7], mixed[0], mixed[7], mixed[299], wide[7], literal->cells[7], kept[7]);
        local[7] = mixed[7] = wide[7] = literal->cells[7] = kept[7] = round;
    }
    printf("%d %d %d %d\n", global[99999], sparse[1], sparse[999], aligned[999]);
}
