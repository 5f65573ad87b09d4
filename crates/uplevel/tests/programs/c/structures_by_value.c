#include <stdio.h>
typedef struct { char tag; double parts[3]; } vector;
vector scaled(vector v, double by) { for (int i = 0; i < 3; i++) v.parts[i] *= by; return v; }
int main(void) {
    vector a = { 'a', { 1, 2, 3 } }, b, c, (*through)(vector, double) = scaled;
    c = b = through(a, 2);
    b.parts[0] = 0;
    printf("%g %g %g %c\n", a.parts[2], c.parts[0], scaled(scaled(a, 2), 5).parts[1], (c.tag ? a : b).tag);
}
