typedef struct __jump_buffer { long saved[25]; } jmp_buf[1];
#define setjmp(buffer) __builtin_setjmp(buffer)
#define longjmp(buffer, value) __builtin_longjmp(buffer, value)
