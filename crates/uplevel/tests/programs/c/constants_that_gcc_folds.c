#include <math.h>
#include <stdio.h>
#include <string.h>
const double pi = acos(-1.0), halves[] = { 0.5, sqrt(2) / 2, 2 * pi };
int table[5], distance = &table[3] - &table[0], length = strlen("abc"), cube = pow(2, 3);
int main(void) {
    static char last = "xyz"[2];
    char first[] = "a";
    printf("%f %f %d %d %d %c\n", pi, halves[1] + halves[2], distance, length, cube, last);
    printf("%d %d %d\n", strcmp("a", "c"), strcmp("hello", "Hello"), strcmp(first, "cc"));
}
