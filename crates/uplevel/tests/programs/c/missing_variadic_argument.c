#include <stdarg.h>
int second(int count, ...) {
    va_list list;
    va_start(list, count);
    va_arg(list, int);
    return va_arg(list, int); /* FAULT */
}
int main(void) { return second(1, 2); }
