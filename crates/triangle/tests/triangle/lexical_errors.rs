//! Text that makes no token, and habits from other languages.

use insta::assert_snapshot;

use crate::errors;

#[test]
fn underscore_in_a_name() {
    assert_snapshot!(errors("let var line_count: Integer in"), @r"
    error: a name cannot contain `_`
     --> t.tri:1:9
      |
    1 | let var line_count: Integer in
      |         ^^^^^^^^^^ use only letters and digits
      |
      = help: write `lineCount`
    ");
}

#[test]
fn accented_letter_in_a_name() {
    assert_snapshot!(errors("let var año: Integer in"), @r"
    error: the character `ñ` (U+00F1) cannot be used here
     --> t.tri:1:10
      |
    1 | let var año: Integer in
      |          ^
      |
      = help: a name is made of the letters A to Z and a to z, and digits
    ");
}

#[test]
fn typographic_quote() {
    assert_snapshot!(errors("put(‘a’)"), @r"
    error: this is a typographic quote (U+2018), which a program cannot use
     --> t.tri:1:5
      |
    1 | put(‘a’)
      |     ^
      |
      = help: type a plain `'` in its place
    ");
}

#[test]
fn string_in_double_quotes() {
    assert_snapshot!(errors(r#"put("hello")"#), @r#"
    error: Triangle has no strings
     --> t.tri:1:5
      |
    1 | put("hello")
      |     ^^^^^^^
      |
      = help: print text one character at a time, as in `put('h'); put('i')`, or keep it in an array
    "#);
}

#[test]
fn character_in_double_quotes() {
    assert_snapshot!(errors(r#"put("a")"#), @r#"
    error: Triangle has no strings
     --> t.tri:1:5
      |
    1 | put("a")
      |     ^^^
      |
      = help: a character takes single quotes: `'a'`
    "#);
}

#[test]
fn string_in_single_quotes() {
    assert_snapshot!(errors("put('hello')"), @r"
    error: a character literal holds exactly one character
     --> t.tri:1:5
      |
    1 | put('hello')
      |     ^^^^^^^ Triangle has no strings
      |
      = help: print text one character at a time, as in `put('h'); put('i')`, or keep it in an array
    ");
}

#[test]
fn empty_character_literal() {
    assert_snapshot!(errors("put('')"), @r"
    error: a character literal holds exactly one character
     --> t.tri:1:5
      |
    1 | put('')
      |     ^^ this is empty
      |
      = help: a space is `' '` and a quote is `'''`
    ");
}

#[test]
fn escape_in_a_character_literal() {
    assert_snapshot!(errors(r"put('\n')"), @r"
    error: a character literal holds exactly one character
     --> t.tri:1:5
      |
    1 | put('\n')
      |     ^^^^ Triangle has no escapes
      |
      = help: `puteol()` ends a line, and `chr(9)` is the character with code 9
    ");
}

#[test]
fn unclosed_character_literal() {
    assert_snapshot!(errors("put('a)"), @r"
    error: this character literal is not closed
     --> t.tri:1:5
      |
    1 | put('a)
      |     ^
      |
      = help: write one character between two quotes, as in `'a'`
    ");
}

#[test]
fn character_of_several_bytes() {
    assert_snapshot!(errors("put('é')"), @r"
    error: 'é' does not fit in a `Char`
     --> t.tri:1:5
      |
    1 | put('é')
      |     ^^^ this character takes 2 bytes in the file
      |
      = help: a character literal is one byte, such as an ASCII letter, digit or sign
    ");
}

#[test]
fn fraction() {
    assert_snapshot!(errors("putint(3.14)"), @r"
    error: Triangle has only whole numbers
     --> t.tri:1:8
      |
    1 | putint(3.14)
      |        ^^^^
    ");
}

#[test]
fn hash_comment() {
    assert_snapshot!(errors("# greet\nputeol()"), @r"
    error: the character `#` cannot be used here
     --> t.tri:1:1
      |
    1 | # greet
      | ^
      |
      = help: a comment starts with `!` and runs to the end of the line
    ");
}

#[test]
fn slashes_as_a_comment() {
    assert_snapshot!(errors("// greet\nputeol()"), @r"
    error: `//` does not start a comment
     --> t.tri:1:1
      |
    1 | // greet
      | ^^
      |
      = help: a comment starts with `!` and runs to the end of the line
    ");
}

#[test]
fn slashes_as_a_comment_after_an_operand() {
    assert_snapshot!(errors("let var n: Integer in n := 1 // start over"), @r"
    error: `//` does not start a comment
     --> t.tri:1:30
      |
    1 | let var n: Integer in n := 1 // start over
      |                              ^^
      |
      = help: a comment starts with `!` and runs to the end of the line
    ");
}

#[test]
fn pascal_comment() {
    assert_snapshot!(errors("(* greet *) puteol()"), @r"
    error: `(*` does not start a comment
     --> t.tri:1:1
      |
    1 | (* greet *) puteol()
      | ^^
      |
      = help: a comment starts with `!` and runs to the end of the line
    ");
}

#[test]
fn not_equal_that_starts_a_comment() {
    assert_snapshot!(errors("while 1 != 2 do\n  puteol()"), @r"
    error: Triangle has no operator `!=`
     --> t.tri:1:9
      |
    1 | while 1 != 2 do
      |         ^^ write `\=`
      |
      = help: `!` starts a comment, so the rest of this line was skipped
    ");
}

#[test]
fn and_as_a_word() {
    assert_snapshot!(errors("if true and false then else"), @r"
    error: Triangle has no operator `and`
     --> t.tri:1:9
      |
    1 | if true and false then else
      |         ^^^ write `/\`
    ");
}

#[test]
fn mod_as_a_word() {
    assert_snapshot!(errors("putint(7 mod 2)"), @r"
    error: Triangle has no operator `mod`
     --> t.tri:1:10
      |
    1 | putint(7 mod 2)
      |          ^^^ write `//`
    ");
}

#[test]
fn not_as_a_word() {
    assert_snapshot!(errors("if not true then else"), @r"
    error: Triangle has no operator `not`
     --> t.tri:1:4
      |
    1 | if not true then else
      |    ^^^ write `\`
    ");
}

#[test]
fn bars_for_or() {
    assert_snapshot!(errors("if true || false then else"), @r"
    error: Triangle has no operator `||`
     --> t.tri:1:9
      |
    1 | if true || false then else
      |         ^^ write `\/`
    ");
}

#[test]
fn capitalised_type_keyword() {
    assert_snapshot!(errors("let var a: Array 3 of Integer in"), @r"
    error: `Array` is not a keyword
     --> t.tri:1:12
      |
    1 | let var a: Array 3 of Integer in
      |            ^^^^^ keywords are written in lower case
      |
      = help: did you mean `array`?
    ");
}

#[test]
fn capitalised_command_keyword() {
    assert_snapshot!(errors("Begin puteol() end"), @r"
    error: `Begin` is not a keyword
     --> t.tri:1:1
      |
    1 | Begin puteol() end
      | ^^^^^ keywords are written in lower case
      |
      = help: did you mean `begin`?
    ");
}

#[test]
fn capitalised_keyword_that_reads_as_a_call() {
    assert_snapshot!(errors("While (true) do puteol()"), @r"
    error: `While` is not a keyword
     --> t.tri:1:1
      |
    1 | While (true) do puteol()
      | ^^^^^ keywords are written in lower case
      |
      = help: did you mean `while`?
    ");
}

#[test]
fn misspelt_keyword() {
    assert_snapshot!(errors("if true thne puteol() else"), @r"
    error: `thne` is not a keyword
     --> t.tri:1:9
      |
    1 | if true thne puteol() else
      |         ^^^^
      |
      = help: did you mean `then`?
    ");
}

#[test]
fn keyword_written_in_full() {
    assert_snapshot!(errors("let procedure p() ~ in p()"), @r"
    error: `procedure` is not a keyword
     --> t.tri:1:5
      |
    1 | let procedure p() ~ in p()
      |     ^^^^^^^^^
      |
      = help: did you mean `proc`?
    ");
}

#[test]
fn parameter_that_resembles_a_keyword() {
    assert_snapshot!(errors("let proc p(len Integer) ~ in p(1)"), @r"
    error: expected `:` and a type, but found `Integer`
     --> t.tri:1:16
      |
    1 | let proc p(len Integer) ~ in p(1)
      |                ^^^^^^^ expected `:` here
      |
      = help: a parameter is declared like this: `count: Integer`
    ");
}

#[test]
fn repeat_is_an_extension() {
    assert_snapshot!(errors("repeat puteol() until true"), @r"
    error: `repeat` is not part of Triangle
     --> t.tri:1:1
      |
    1 | repeat puteol() until true
      | ^^^^^^ some courses add it to the language
      |
      = help: the only loop is `while condition do command`
    ");
}

#[test]
fn for_is_an_extension() {
    assert_snapshot!(errors("for i from 1 to 3 do puteol()"), @r"
    error: `for` is not part of Triangle
     --> t.tri:1:1
      |
    1 | for i from 1 to 3 do puteol()
      | ^^^ some courses add it to the language
      |
      = help: count with a variable: `i := 1; while i <= n do begin ...; i := i + 1 end`
    ");
}

#[test]
fn do_loop_is_an_extension() {
    assert_snapshot!(errors("do puteol() while true"), @r"
    error: a loop that starts with `do` is not part of Triangle
     --> t.tri:1:1
      |
    1 | do puteol() while true
      | ^^ some courses add it to the language
      |
      = help: the only loop is `while condition do command`
    ");
}

#[test]
fn skip_is_an_extension() {
    assert_snapshot!(errors("if true then skip else puteol()"), @r"
    error: `skip` is not part of Triangle
     --> t.tri:1:14
      |
    1 | if true then skip else puteol()
      |              ^^^^ some courses add it to the language
      |
      = help: the command that does nothing is empty: leave the word out
    ");
}
