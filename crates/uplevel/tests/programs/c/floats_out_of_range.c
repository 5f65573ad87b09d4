/* A float that does not fit its integer gives what the processor gives, unless gcc folds it. */
#include <math.h>
#include <stdio.h>

int main(void)
{
    double values[] = { 2147483647.5, 2147483648.0, -2147483648.5, -2147483649.0, -1.5, 5000000123.0, 9.3e18,
                        1.9e19, -1e19, INFINITY, -INFINITY, NAN };
    for (int at = 0; at < 12; at++) {
        double value = values[at];
        float single = value;
        printf("%d %u %ld %lu %d %d | %d %ld %lu\n", (int)value, (unsigned)value, (long)value,
               (unsigned long)value, (short)value, (unsigned char)value, (int)single, (long)single,
               (unsigned long)single);
    }
    printf("%d %ld\n", (int)1e30, (long)1e30);
}
