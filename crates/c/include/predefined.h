#define __STDC__ 1
#define __STDC_VERSION__ 201710L
#define __STDC_HOSTED__ 1
#define __STDC_NO_ATOMICS__ 1
#define __STDC_NO_COMPLEX__ 1
#define __STDC_NO_THREADS__ 1
#define __DATE__ "Jan  1 1970"
#define __TIME__ "00:00:00"
#define __UPLEVEL__ 1
#define __x86_64__ 1
#define __LP64__ 1
#define __linux__ 1
#define __unix__ 1
#define __CHAR_BIT__ 8
#define __INT_MAX__ 2147483647
#define __INT32_MAX__ 2147483647
#define __LONG_MAX__ 9223372036854775807L
#define __LONG_LONG_MAX__ 9223372036854775807LL
#define __FLT_MAX__ 0x1.fffffep127f
#define __DBL_MAX__ 0x1.fffffffffffffp1023
#define __SIZE_TYPE__ unsigned long
#define __builtin_offsetof(type, member) ((unsigned long)&((type *)0)->member)
