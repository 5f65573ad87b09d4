typedef struct __argument_list { void *arguments; long taken, unused; } va_list[1];
#define va_start(list, ...) __start_arguments(list, __builtin_further_arguments())
#define va_arg(list, type) (*(__typeof__(type) *)__next_argument(list))
#define va_copy(to, from) ((void)(*(to) = *(from)))
#define va_end(list) ((void)(list))
