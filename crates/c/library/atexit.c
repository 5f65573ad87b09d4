enum { MOST_ACTIONS = 64 };

static void (*actions[MOST_ACTIONS])(void);
static int count;

int atexit(void (*action)(void))
{
    if (count == MOST_ACTIONS)
        return -1;
    actions[count++] = action;
    return 0;
}

/* In a program that uses atexit, this is what exit and the return from main do. */
void __exit_after_actions(int status)
{
    while (count > 0)
        actions[--count]();
    __exit(status);
}
