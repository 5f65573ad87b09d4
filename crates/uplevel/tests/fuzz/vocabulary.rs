//! What mutations put in that the programs may not hold.

#[derive(Clone, Copy, Default)]
pub(crate) struct Vocabulary {
    /// How one starts and ends.
    pub comment: Option<(&'static str, &'static str)>,
    pub keywords: &'static str,
    /// On each line, words that can stand for each other.
    pub groups: &'static str,
    /// Lines of `class: form ¦ form`. A gap `«x»` is a `name`, `number`, `text`, `value` or `newline`, a word of
    /// the group that starts with `x`, or a form of the class `x`. An `operand` is made from `¤`.
    pub forms: &'static str,
}

impl Vocabulary {
    /// Its file has the three parts in order, between empty lines.
    pub(crate) fn of(extension: &str) -> Vocabulary {
        let (file, comment) = match extension {
            "tri" => (include_str!("words/triangle.txt"), ("!", "\n")),
            "tig" => (include_str!("words/tiger.txt"), ("/*", "*/")),
            "pas" => (include_str!("words/pascal.txt"), ("{ ", "}")),
            "c" => (include_str!("words/c.txt"), ("/*", "*/")),
            "dis" => (include_str!("words/tam.txt"), (";", "\n")),
            _ => return Vocabulary::default(),
        };
        let mut parts = file.split("\n\n");
        let [keywords, groups, forms] = std::array::from_fn(|_| parts.next().unwrap_or_default());
        Vocabulary { comment: Some(comment), keywords, groups, forms }
    }
}

pub(crate) const NUMBERS: &str = "0 0 1 -1 -2 7 8 16 31 32 33 63 64 65 127 128 -128 255 256 257 1000 4096 32767 \
    32768 -32768 65535 65536 1000000 268435456 1073741824 2147483647 2147483648 -2147483647 -2147483648 \
    4294967295 4294967296 1152921504606846976 4611686018427387904 9223372036854775807 9223372036854775808 \
    -9223372036854775807 -9223372036854775808 18446744073709551615 18446744073709551616 \
    340282366920938463463374607431768211456 0.0 0.5 1e308 1e-320 1e999 007 0x";

/// For the inside of a literal.
pub(crate) const TEXTS: &[&str] = &[
    "",
    "a",
    " ",
    "abc",
    "12",
    "-",
    "1e5",
    "é",
    "汉",
    "😀",
    "e\u{301}",
    "\t",
    "\\n",
    "\\0",
    "\\",
    "\\377",
    "\\x",
    "\\^A",
    "\\u00e9",
    "<&>",
    "{$}",
    "%",
    "%d",
    "%s",
    "%c",
    "%f",
    "%g",
    "%e",
    "%x",
    "%lu",
    "%n",
    "%*d",
    "%.*s",
    "%5.2f",
    "%-300s",
    "%.400f",
    "%[a-",
    "%1:d",
    "#,##0.00",
    "yyyy-mm-dd",
    "r",
    "w+",
];

pub(crate) const BYTES: &[&[u8]] = &[
    b"\0",
    b"\r",
    b"\n",
    b"\t",
    b"\x0c",
    b"\x1a",
    b"\x1b[",
    b"\\",
    b"\\\n",
    b"\"",
    b"'",
    b"\x80",
    b"\xe9",
    b"\xff\xfe",
    b"\xe6\xb1",
    b"\xba\xba\xd7\xd6",
    b"\xed\xa0\x80",
    "\u{feff}".as_bytes(),
    "\u{a0}".as_bytes(),
    "\u{301}".as_bytes(),
    "\u{2028}".as_bytes(),
    "\u{202e}".as_bytes(),
    "é".as_bytes(),
    "İ".as_bytes(),
    "；".as_bytes(),
    "“".as_bytes(),
    "汉".as_bytes(),
    "😀".as_bytes(),
];
