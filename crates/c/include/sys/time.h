#define NULL ((void *)0)
struct timeval { long tv_sec, tv_usec; };
