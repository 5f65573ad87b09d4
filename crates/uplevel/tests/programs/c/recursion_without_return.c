#include <stdio.h>
int reversed(int n, int so_far) {
    if (n == 0)
        return so_far;
    else
        reversed(n / 10, so_far * 10 + n % 10);
}
int main(void) { printf("%d\n", reversed(1234, 0)); }
