#include <stdio.h>
int main(int c, char **v) {
    unsigned long q = 9223372036854775808ul + c; unsigned u = 2147483648u + c;
    switch (q) { case 1 ... 9223372036854775810ul: puts("low"); break; default: puts("high"); }
    switch (u) { case 1 ... 2147483650u: puts("low"); break; default: puts("high"); }
    switch (u - 2147483647u) { case 1 ... 4294967295u: puts("low"); break; default: puts("high"); }
}
