#include <stdio.h>
int main(void) {
    int a = 0, b = 0, c = 0, n = 0;
    char word[20], rest[40], letter;
    float f;
    double d;
    long double wide;
    short h;
    long long big;
    n = scanf("%d,%i %x", &a, &b, &c);
    printf("%d: %d %d %d\n", n, a, b, c);
    n = scanf("%3s%c %[^\n]", word, &letter, rest);
    printf("%d: %s %c %s\n", n, word, letter, rest);
    n = scanf("%f%lf%Lf %hd %lld %*d", &f, &d, &wide, &h, &big);
    printf("%d: %g %g %Lg %d %lld\n", n, f, d, wide, h, big);
    n = scanf("%d", &a);
    printf("%d, then %c\n", n, getchar());
    n = scanf("%[a-c]%n%2d%%", word, &a, &b);
    printf("%d: %s %d %d\n", n, word, a, b);
    printf("%d\n", scanf("%d", &a));
    printf("%d\n", feof(stdin));
    n = sscanf("12:34 0x1p4 inf", "%d:%d %lf %f", &a, &b, &d, &f);
    printf("%d: %d %d %g %g\n", n, a, b, d, f);
    printf("%d %d %d\n", sscanf("", "%d", &a), sscanf("x", "%d", &a), sscanf("-", "%d", &a));
}
