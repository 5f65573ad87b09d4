#include <stdio.h>
int y1 = 2, index = 3, time = 4;
typedef unsigned char uint;
int abs(int n) { return n + 100; }
int main(void) {
    int n = -1;
    printf("%d %d %zu\n", y1 + index + time, div(8, 2), sizeof(uint));
    int (*own)(int) = abs;
    printf("%d\n", own(n));
}
int div(int a, int b) { return a / b + 1; }
