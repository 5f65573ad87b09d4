#include <stdio.h>
int main(void) {
    char rest[20];
    for (int line = 0; line < 14; line++) {
        double value = 0;
        int count = scanf("%lf", &value);
        printf("%d %g %s", count, value, fgets(rest, sizeof rest, stdin));
    }
}
