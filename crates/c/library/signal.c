/* The only signals that reach a program are those that it raises itself. */

#include <signal.h>

enum { SIGNALS = 32 };

typedef void (*handler)(int);

static handler handlers[SIGNALS];

handler signal(int number, handler new)
{
    if (number < 1 || number >= SIGNALS || number == SIGKILL)
        return SIG_ERR;
    handler old = handlers[number];
    handlers[number] = new;
    return old;
}

int raise(int number)
{
    if (number < 1 || number >= SIGNALS)
        return -1;
    if (handlers[number] == SIG_DFL && number == SIGABRT)
        __abort();
    if (handlers[number] == SIG_DFL)
        __exit(128 + number);
    if (handlers[number] != SIG_IGN)
        handlers[number](number);
    return 0;
}
