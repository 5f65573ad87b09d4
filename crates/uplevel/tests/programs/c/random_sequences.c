#include <stdio.h>
#include <stdlib.h>
int main(void) {
    unsigned seeds[] = { 0, 42, 4000000000u }, state = 7;
    printf("%d\n", rand());
    printf("%d\n", rand());
    for (int i = 0; i < 3; i++) {
        srand(seeds[i]);
        for (int skipped = 0; skipped < 100; skipped++)
            rand();
        printf("%d\n", rand());
    }
    srand48(3);
    printf("%d %.9f\n", rand_r(&state), drand48());
}
