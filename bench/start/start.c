/* Measures start-up: ten lines that do next to nothing. */
#include <stdio.h>
#include <stdlib.h>
static int square(int n) { return n * n; }
int main(void) {
    int n;
    if (scanf("%d", &n) != 1) return EXIT_FAILURE;
    while (n > 0) printf("%d\n", square(n--));
    return EXIT_SUCCESS;
}
