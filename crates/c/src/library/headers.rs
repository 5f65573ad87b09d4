//! The bundled headers, and the library's names for integer types.

use crate::types::Type;

pub(crate) struct Header {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! headers {
    ($($name:literal)*) => {
        &[$(Header { name: $name, text: include_str!(concat!("../../include/", $name)) }),*]
    };
}

pub(crate) const HEADERS: &[Header] = headers!(
    "stdio.h" "stdlib.h" "string.h" "ctype.h" "stdbool.h" "math.h" "time.h" "limits.h" "assert.h" "conio.h"
    "errno.h" "fcntl.h" "float.h" "inttypes.h" "iso646.h" "locale.h" "malloc.h" "memory.h" "setjmp.h"
    "signal.h" "stdalign.h" "stdarg.h" "stddef.h" "stdint.h" "stdio_ext.h" "stdnoreturn.h" "strings.h"
    "sys/stat.h" "sys/time.h" "sys/types.h" "unistd.h" "wchar.h"
);

/// Why a well-known header is left out.
pub(crate) fn why_missing(name: &str) -> Option<&'static str> {
    Some(match name.to_ascii_lowercase().as_str() {
        "pthread.h" | "threads.h" | "stdatomic.h" | "semaphore.h" | "omp.h" => "threads are not supported",
        "sys/socket.h" | "sys/un.h" | "netinet/in.h" | "arpa/inet.h" | "netdb.h" | "winsock.h"
        | "winsock2.h" => "sockets are not supported",
        "complex.h" | "tgmath.h" => "complex numbers are not supported",
        "sys/wait.h" | "sys/ipc.h" | "sys/shm.h" | "process.h" => "a program cannot start other processes",
        "windows.h" | "dos.h" | "graphics.h" => {
            "it belongs to Windows or DOS, and programs run here as on Linux"
        }
        "iostream" | "iostream.h" | "cstdio" | "cstdlib" | "string" | "vector" | "bits/stdc++.h" => {
            "it belongs to C++, and this is C"
        }
        _ => return None,
    })
}

/// These are there once any header is included, unless the program has its own use for the name.
pub(crate) fn typedef(name: &str) -> Option<Type> {
    Some(match name {
        "int8_t" | "int_least8_t" | "int_fast8_t" => Type::SIGNED_CHAR,
        "uint8_t" | "uint_least8_t" | "uint_fast8_t" | "u_char" | "u_int8_t" => Type::UNSIGNED_CHAR,
        "int16_t" | "int_least16_t" => Type::SHORT,
        "uint16_t" | "uint_least16_t" | "ushort" | "u_short" | "u_int16_t" => Type::UNSIGNED_SHORT,
        "int32_t" | "int_least32_t" | "wchar_t" | "pid_t" | "sig_atomic_t" | "clockid_t" => Type::INT,
        "uint32_t" | "uint_least32_t" | "wint_t" | "mode_t" | "useconds_t" => Type::UNSIGNED,
        "uint" | "u_int" | "u_int32_t" => Type::UNSIGNED,
        "int64_t" | "int_least64_t" | "int_fast16_t" | "int_fast32_t" | "int_fast64_t" | "intmax_t" => {
            Type::LONG
        }
        "intptr_t" | "ptrdiff_t" | "ssize_t" | "off_t" | "fpos_t" | "time_t" | "clock_t" => Type::LONG,
        "uint64_t" | "uint_least64_t" | "uint_fast16_t" | "uint_fast32_t" | "uint_fast64_t" | "uintmax_t"
        | "uintptr_t" | "size_t" | "ulong" | "u_long" | "u_int64_t" => Type::UNSIGNED_LONG,
        "float_t" => Type::FLOAT,
        "double_t" => Type::DOUBLE,
        _ => return None,
    })
}

/// The header that would declare a name.
pub(crate) fn header_with(name: &str) -> Option<&'static str> {
    if typedef(name).is_some() {
        return Some(if name.contains("int") { "stdint.h" } else { "stddef.h" });
    }
    let declares = |line: &str| match line.strip_prefix("#define ") {
        Some(definition) => definition.split([' ', '(']).next() == Some(name),
        None => {
            line.starts_with("typedef")
                && line.trim_end_matches("[1];").trim_end_matches(';').ends_with(&format!(" {name}"))
        }
    };
    let header = HEADERS.iter().find(|header| header.text.lines().any(declares));
    header.map(|header| header.name).or_else(|| Some(super::function(name)?.header))
}
