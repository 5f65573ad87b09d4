#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    int *dirty = malloc(40);
    dirty[5] = 1;
    free(dirty);
    int *clean = calloc(10, sizeof *clean);
    clean[9] = 4;
    clean = realloc(clean, 4000);
    char *aligned = aligned_alloc(256, 256);
    size_t most = SIZE_MAX;
    printf("%d %d %d %d %d\n", clean[5], clean[9], (int)((uintptr_t)aligned % 256), malloc(most) == NULL, calloc(most, 2) == NULL);
    free(aligned);
    free(clean);
}
