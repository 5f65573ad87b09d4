//! Every function of the library: its name, its type, and what implements it if that is not the
//! runtime's primitive `c.NAME`.
//!
//! In a type, `comparison`, `action` and `handler` stand for the pointers to functions that `qsort`,
//! `atexit` and `signal` take.

use uplevel_hir::UnaryOp;

use super::{Implementation, Inline, Supply};

type Entry = (&'static str, &'static str, Implementation);

const fn primitive(primitive: &'static str) -> Implementation {
    Implementation::Supplied(Supply { primitive, inline: None })
}

const fn inline(inline: Inline, primitive: &'static str) -> Implementation {
    Implementation::Supplied(Supply { primitive, inline: Some(inline) })
}

const fn operator(operator: UnaryOp, primitive: &'static str) -> Implementation {
    inline(Inline::Operator(operator), primitive)
}

const fn class(bit: u8, ranges: &'static [(u8, u8)], primitive: &'static str) -> Implementation {
    inline(Inline::Class { bit, ranges }, primitive)
}

macro_rules! source {
    ($file:literal) => {
        Implementation::Source(include_str!(concat!("../../library/", $file)))
    };
}

macro_rules! functions {
    ($($header:literal { $($name:ident $prototype:literal $(= $implementation:expr)?;)* })*) => {
        pub(super) const BY_HEADER: &[(&str, &[Entry])] =
            &[$(($header, &[$((stringify!($name), $prototype, functions!(@of $name $($implementation)?))),*])),*];
    };
    (@of $name:ident) => { primitive(concat!("c.", stringify!($name))) };
    (@of $name:ident $implementation:expr) => { $implementation };
}

functions! {
    "stdio.h" {
        printf "int (const char *, ...)";
        scanf "int (const char *, ...)";
        fprintf "int (FILE *, const char *, ...)";
        fscanf "int (FILE *, const char *, ...)";
        sprintf "int (char *, const char *, ...)";
        sscanf "int (const char *, const char *, ...)";
        snprintf "int (char *, size_t, const char *, ...)";
        vprintf "int (const char *, va_list)";
        vscanf "int (const char *, va_list)";
        vfprintf "int (FILE *, const char *, va_list)";
        vfscanf "int (FILE *, const char *, va_list)";
        vsprintf "int (char *, const char *, va_list)";
        vsscanf "int (const char *, const char *, va_list)";
        vsnprintf "int (char *, size_t, const char *, va_list)";
        getchar "int (void)";
        getchar_unlocked "int (void)" = primitive("c.getchar");
        fgetc "int (FILE *)";
        getc "int (FILE *)" = primitive("c.fgetc");
        getc_unlocked "int (FILE *)" = primitive("c.fgetc");
        ungetc "int (int, FILE *)";
        putchar "int (int)";
        putchar_unlocked "int (int)" = primitive("c.putchar");
        fputc "int (int, FILE *)";
        putc "int (int, FILE *)" = primitive("c.fputc");
        putc_unlocked "int (int, FILE *)" = primitive("c.fputc");
        getw "int (FILE *)";
        putw "int (int, FILE *)";
        gets "char *(char *)";
        fgets "char *(char *, int, FILE *)";
        getline "ssize_t (char **, size_t *, FILE *)";
        getdelim "ssize_t (char **, size_t *, int, FILE *)";
        puts "int (const char *)";
        fputs "int (const char *, FILE *)";
        perror "void (const char *)";
        fopen "FILE *(const char *, const char *)";
        freopen "FILE *(const char *, const char *, FILE *)";
        tmpfile "FILE *(void)";
        tmpnam "char *(char *)";
        fclose "int (FILE *)";
        fflush "int (FILE *)";
        fread "size_t (void *, size_t, size_t, FILE *)";
        fwrite "size_t (const void *, size_t, size_t, FILE *)";
        fseek "int (FILE *, long, int)";
        ftell "long (FILE *)";
        fgetpos "int (FILE *, fpos_t *)";
        fsetpos "int (FILE *, const fpos_t *)";
        rewind "void (FILE *)";
        feof "int (FILE *)";
        ferror "int (FILE *)";
        clearerr "void (FILE *)";
        fileno "int (FILE *)";
        setbuf "void (FILE *, char *)";
        setvbuf "int (FILE *, char *, int, size_t)";
        remove "int (const char *)";
        rename "int (const char *, const char *)";
    }
    "stdlib.h" {
        malloc "void *(size_t)";
        calloc "void *(size_t, size_t)";
        realloc "void *(void *, size_t)";
        aligned_alloc "void *(size_t, size_t)";
        free "void (void *)";
        exit "void (int)" = primitive("exit");
        _Exit "void (int)" = primitive("exit");
        abort "void (void)";
        atexit "int (action)" = source!("atexit.c");
        system "int (const char *)";
        getenv "char *(const char *)";
        rand "int (void)";
        srand "void (unsigned int)";
        random "long (void)" = primitive("c.rand");
        srandom "void (unsigned int)" = primitive("c.srand");
        rand_r "int (unsigned int *)";
        drand48 "double (void)";
        lrand48 "long (void)";
        srand48 "void (long)";
        abs "int (int)" = inline(Inline::Absolute, "c.abs");
        labs "long (long)" = inline(Inline::Absolute, "c.labs");
        llabs "long long (long long)" = inline(Inline::Absolute, "c.labs");
        div "struct __div (int, int)" = source!("div.c");
        ldiv "struct __ldiv (long, long)" = source!("div.c");
        lldiv "struct __lldiv (long long, long long)" = source!("div.c");
        atoi "int (const char *)";
        atol "long (const char *)";
        atoll "long long (const char *)" = primitive("c.atol");
        atof "double (const char *)";
        strtol "long (const char *, char **, int)";
        strtoll "long long (const char *, char **, int)" = primitive("c.strtol");
        strtoul "unsigned long (const char *, char **, int)";
        strtoull "unsigned long long (const char *, char **, int)" = primitive("c.strtoul");
        strtod "double (const char *, char **)";
        strtold "long double (const char *, char **)" = primitive("c.strtod");
        strtof "float (const char *, char **)";
        itoa "char *(int, char *, int)";
        qsort "void (void *, size_t, size_t, comparison)" = source!("qsort.c");
        bsearch "void *(const void *, const void *, size_t, size_t, comparison)" = source!("bsearch.c");
        __allocate "void *(size_t)" = primitive("heap.allocate");
        __free "void (void *)" = primitive("c.free");
        __copy "void *(void *, const void *, size_t)" = inline(Inline::Copy, "c.memmove");
        __exit "void (int)" = primitive("exit");
        __abort "void (void)" = primitive("c.abort");
    }
    "string.h" {
        strlen "size_t (const char *)";
        strnlen "size_t (const char *, size_t)";
        strcpy "char *(char *, const char *)";
        stpcpy "char *(char *, const char *)";
        strncpy "char *(char *, const char *, size_t)";
        strcat "char *(char *, const char *)";
        strncat "char *(char *, const char *, size_t)";
        strcmp "int (const char *, const char *)";
        strcoll "int (const char *, const char *)" = primitive("c.strcmp");
        strncmp "int (const char *, const char *, size_t)";
        strcasecmp "int (const char *, const char *)";
        stricmp "int (const char *, const char *)" = primitive("c.strcasecmp");
        strcmpi "int (const char *, const char *)" = primitive("c.strcasecmp");
        strncasecmp "int (const char *, const char *, size_t)";
        strchr "char *(const char *, int)";
        strrchr "char *(const char *, int)";
        strstr "char *(const char *, const char *)";
        strspn "size_t (const char *, const char *)";
        strcspn "size_t (const char *, const char *)";
        strpbrk "char *(const char *, const char *)";
        strtok "char *(char *, const char *)";
        strtok_r "char *(char *, const char *, char **)";
        strsep "char *(char **, const char *)";
        strxfrm "size_t (char *, const char *, size_t)";
        strdup "char *(const char *)";
        strndup "char *(const char *, size_t)";
        strerror "char *(int)";
        strupr "char *(char *)";
        strlwr "char *(char *)";
        strrev "char *(char *)";
        memcpy "void *(void *, const void *, size_t)" = inline(Inline::Copy, "c.memmove");
        memmove "void *(void *, const void *, size_t)" = inline(Inline::Copy, "c.memmove");
        memset "void *(void *, int, size_t)" = inline(Inline::Fill, "c.memset");
        bzero "void (void *, size_t)" = primitive("memory.clear");
        memcmp "int (const void *, const void *, size_t)";
        memchr "void *(const void *, int, size_t)";
    }
    "ctype.h" {
        isalnum "int (int)" = class(3, &[(b'0', b'9'), (b'A', b'Z'), (b'a', b'z')], "c.isalnum");
        isalpha "int (int)" = class(10, &[(b'A', b'Z'), (b'a', b'z')], "c.isalpha");
        isascii "int (int)";
        isblank "int (int)" = class(0, &[(b'\t', b'\t'), (b' ', b' ')], "c.isblank");
        iscntrl "int (int)";
        isdigit "int (int)" = class(11, &[(b'0', b'9')], "c.isdigit");
        isgraph "int (int)" = class(15, &[(b'!', b'~')], "c.isgraph");
        islower "int (int)" = class(9, &[(b'a', b'z')], "c.islower");
        isprint "int (int)" = class(14, &[(b' ', b'~')], "c.isprint");
        ispunct "int (int)" = class(2, &[(b'!', b'/'), (b':', b'@'), (b'[', b'`'), (b'{', b'~')], "c.ispunct");
        isspace "int (int)" = class(13, &[(b'\t', b'\r'), (b' ', b' ')], "c.isspace");
        isupper "int (int)" = class(8, &[(b'A', b'Z')], "c.isupper");
        isxdigit "int (int)" = class(12, &[(b'0', b'9'), (b'A', b'F'), (b'a', b'f')], "c.isxdigit");
        tolower "int (int)" = inline(Inline::Recase { from: b'A', to: b'a' }, "c.tolower");
        toupper "int (int)" = inline(Inline::Recase { from: b'a', to: b'A' }, "c.toupper");
        toascii "int (int)";
    }
    "math.h" {
        sqrt "double (double)" = operator(UnaryOp::SquareRoot, "c.sqrt");
        fabs "double (double)" = operator(UnaryOp::Absolute, "c.fabs");
        rint "double (double)" = operator(UnaryOp::Nearest, "c.rint");
        nearbyint "double (double)" = primitive("c.rint");
        floor "double (double)";
        ceil "double (double)";
        round "double (double)";
        trunc "double (double)";
        sin "double (double)";
        cos "double (double)";
        tan "double (double)";
        asin "double (double)";
        acos "double (double)";
        atan "double (double)";
        sinh "double (double)";
        cosh "double (double)";
        tanh "double (double)";
        asinh "double (double)";
        acosh "double (double)";
        atanh "double (double)";
        exp "double (double)";
        exp2 "double (double)";
        expm1 "double (double)";
        log "double (double)";
        log2 "double (double)";
        log10 "double (double)";
        log1p "double (double)";
        logb "double (double)";
        cbrt "double (double)";
        erf "double (double)";
        erfc "double (double)";
        tgamma "double (double)";
        lgamma "double (double)";
        pow "double (double, double)";
        fmod "double (double, double)";
        remainder "double (double, double)";
        atan2 "double (double, double)";
        hypot "double (double, double)";
        fmin "double (double, double)";
        fmax "double (double, double)";
        fdim "double (double, double)";
        copysign "double (double, double)";
        nextafter "double (double, double)";
        nextafterf "float (float, float)";
        fma "double (double, double, double)";
        ldexp "double (double, int)";
        scalbn "double (double, int)" = primitive("c.ldexp");
        frexp "double (double, int *)";
        modf "double (double, double *)";
        modff "float (float, float *)";
        modfl "long double (long double, long double *)" = primitive("c.modf");
        ilogb "int (double)";
        lround "long (double)";
        llround "long long (double)" = primitive("c.lround");
        lrint "long (double)";
        llrint "long long (double)" = primitive("c.lrint");
        nan "double (const char *)";
        isnan "int (double)";
        isinf "int (double)";
        isfinite "int (double)";
        signbit "int (double)";
        __classify "int (double, size_t)" = primitive("c.fpclassify");
    }
    "time.h" {
        time "time_t (time_t *)";
        clock "clock_t (void)";
        difftime "double (time_t, time_t)";
        gmtime "struct tm *(const time_t *)";
        localtime "struct tm *(const time_t *)" = primitive("c.gmtime");
        gmtime_r "struct tm *(const time_t *, struct tm *)";
        localtime_r "struct tm *(const time_t *, struct tm *)" = primitive("c.gmtime_r");
        mktime "time_t (struct tm *)";
        asctime "char *(const struct tm *)";
        ctime "char *(const time_t *)";
        strftime "size_t (char *, size_t, const char *, const struct tm *)";
        clock_gettime "int (int, struct timespec *)";
        timespec_get "int (struct timespec *, int)";
        nanosleep "int (const struct timespec *, struct timespec *)";
    }
    "sys/time.h" {
        gettimeofday "int (struct timeval *, void *)";
    }
    "unistd.h" {
        sleep "unsigned int (unsigned int)";
        usleep "int (unsigned int)";
        read "ssize_t (int, void *, size_t)";
        write "ssize_t (int, const void *, size_t)";
        lseek "off_t (int, off_t, int)";
        close "int (int)";
        unlink "int (const char *)" = primitive("c.remove");
        isatty "int (int)";
        _exit "void (int)" = primitive("exit");
    }
    "fcntl.h" {
        open "int (const char *, int, ...)";
        creat "int (const char *, mode_t)";
    }
    "conio.h" {
        getch "int (void)" = primitive("c.getchar");
        _getch "int (void)" = primitive("c.getchar");
        getche "int (void)" = primitive("c.getchar");
        putch "int (int)" = primitive("c.putchar");
        kbhit "int (void)";
        clrscr "void (void)";
        gotoxy "void (int, int)";
    }
    "stdio_ext.h" {
        __fpurge "void (FILE *)" = primitive("c.fpurge");
    }
    "inttypes.h" {
        imaxabs "intmax_t (intmax_t)" = primitive("c.labs");
        strtoimax "intmax_t (const char *, char **, int)" = primitive("c.strtol");
        strtoumax "uintmax_t (const char *, char **, int)" = primitive("c.strtoul");
    }
    "locale.h" {
        setlocale "char *(int, const char *)";
        localeconv "struct lconv *(void)" = source!("localeconv.c");
    }
    "signal.h" {
        signal "handler (int, handler)" = source!("signal.c");
        raise "int (int)" = source!("signal.c");
    }
    "wchar.h" {
        wcslen "size_t (const wchar_t *)";
    }
    "errno.h" {
        __errno_location "int *(void)" = primitive("c.errno");
    }
    "assert.h" {
        __assertion_failed "void (const char *)" = primitive("c.assertion_failed");
    }
    "stdarg.h" {
        __start_arguments "void (va_list, void *)" = primitive("c.va_start");
        __next_argument "void *(va_list)" = primitive("c.va_arg");
    }
}
