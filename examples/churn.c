/* Replaces blocks of mixed sizes at random. */
#include <stdlib.h>

int main(void) {
    void *blocks[100] = {0};
    for (int step = 0; step < 5000; step++) {
        int which = rand() % 100;
        free(blocks[which]);
        blocks[which] = malloc(1 + rand() % (step % 8 ? 100 : 2000));
    }
    return 0;
}
