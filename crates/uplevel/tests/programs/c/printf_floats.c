#include <float.h>
#include <math.h>
#include <stdio.h>
int main(void) {
    const char *formats[] = { "%f", "%.0f", "%#.0f", "%10.2f", "%-10.2f", "%010.2f", "%+.1f", "%e", "%.0e", "%#.0E", "%g", "%#g",
                              "%.10g", "%.0g", "%G", "%a", "%.1a", "%.0a", "%012A", "%.17g" };
    double values[] = { 0.0, -0.0, 0.5, 2.5, -7.457, 100000, 999999.4, 1234567, 1e-5, 0.0001, 1e21, INFINITY, NAN };
    for (unsigned f = 0; f < sizeof formats / sizeof *formats; f++) {
        for (unsigned v = 0; v < sizeof values / sizeof *values; v++) {
            printf(formats[f], values[v]);
            putchar('|');
        }
        putchar('\n');
    }
    printf("%g %g %a %g %.3Lf %f\n", DBL_MAX, DBL_MIN, DBL_TRUE_MIN, FLT_EPSILON, 1.25L, 1.1f);
}
