#include <stdio.h>
int main(void) {
    static double real = 0.1;
    unsigned char byte = 255;
    signed char least = -128;
    _Bool truth = 1;
    int values[] = { 1, 2, 3 }, *at = values;
    double before = real++;
    int wrapped = byte++, low = least--, was = truth++, taken = *at++;
    *at++ *= 2.5;
    byte -= 300;
    printf("%.17g %.17g %d %d %d %d %d %d %d %d\n", before, real, wrapped, byte, low, least, was, truth, taken, values[1]);
}
