#include <stdio.h>
int main(void) {
    unsigned long huge = -1UL;
    double large = 1e19, small = 0.5;
    unsigned most = -1;
    int negative = -1;
    char c = 200;
    printf("%g %g %lu %u %d\n", (double)huge, (float)most, (unsigned long)large, (unsigned)(large / 1e10 * 4), (_Bool)small);
    printf("%d %d %ld %d %d %d\n", negative < most, negative < 1L, (long)(negative + 0u), c, (unsigned char)c >> 1, -7 / 2 + -7 % 2);
    printf("%ld %d\n", (long)(char *)negative, (int)(long)(void *)0x1234567890);
    printf("%s %s\n", _Generic(c + c, int: "int", default: "other"), _Generic("", char *: "pointer", default: "other"));
    switch (huge) { case -1UL: puts("most"); }
    switch (most) { case 1 ... 5: break; case -1: puts("all ones"); }
}
