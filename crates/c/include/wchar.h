#define NULL ((void *)0)
#define WEOF 0xffffffffu
