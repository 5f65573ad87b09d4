#define NULL ((void *)0)
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define MB_CUR_MAX 1
typedef struct __div { int quot, rem; } div_t;
typedef struct __ldiv { long quot, rem; } ldiv_t;
typedef struct __lldiv { long long quot, rem; } lldiv_t;
