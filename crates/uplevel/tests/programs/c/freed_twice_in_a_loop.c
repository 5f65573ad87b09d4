#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Blocks of every small size and some large ones are reused, and none may overlap another. */
int main(void) {
    static unsigned char *blocks[1200];
    long wrong = 0;
    for (int round = 0; round < 200; round++) {
        for (int size = 0; size < 1200; size++) {
            blocks[size] = malloc(size);
            memset(blocks[size], size, size);
        }
        for (int size = 0; size < 1200; size++) {
            if (size > 0) wrong += blocks[size][0] != (size & 255) || blocks[size][size - 1] != (size & 255);
            free(blocks[size]);
            free(NULL);
        }
    }
    printf("%ld\n", wrong);
    fflush(stdout);
    for (int turn = 0; turn < 1000000; turn++) {
        if (turn < 1000) blocks[0] = malloc(24);
        free(blocks[0]); /* FAULT */
    }
}
