#include <stdio.h>
int main(void) {
    int count = 7, turns = (count + 3) / 4;
    switch (count % 4) {
        int skipped;
    case 0: do { putchar('0');
    case 3:      skipped = '3'; putchar(skipped);
    case 2:      putchar('2');
    case 1:      putchar('1');
            } while (--turns > 0);
    }
    goto inside;
    for (turns = 5; turns < 2; turns++) {
        putchar('a');
    inside:
        putchar('b');
    }
}
