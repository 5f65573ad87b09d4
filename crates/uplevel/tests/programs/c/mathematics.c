#include <errno.h>
#include <math.h>
#include <stdio.h>
int main(void) {
    double two = 2, whole, (*root)(double) = sqrt;
    int exponent;
    printf("%f %f %f %f %f\n", root(two), pow(two, 10), sin(M_PI / 6 * two), log10(500 * two), atan2(two, -two));
    printf("%g %g %g %g %g %ld\n", floor(-two / 4), ceil(two / 3), round(two + .5), rint(two + .5), fmod(7, -two), lround(-two - .5));
    printf("%f %f %Lf\n", sqrtf(two), powf(two, .5f), fabsl(-two));
    double fraction = modf(two + .25, &whole), scaled = frexp(6 * two, &exponent);
    printf("%g %g %g %d\n", fraction, whole, scaled, exponent);
    printf("%f %f %f %f %f %f\n", sqrt(-two), log(-two), acos(two), pow(-two, .5), log(two - 2), log10(-two));
    printf("%d %d %d\n", isnan(sqrt(-two)) != 0, isinf(-HUGE_VAL * two), isnormal(1e-40f));
    errno = 0;
    exp(1000 * two);
    printf("%d\n", errno == ERANGE);
}
