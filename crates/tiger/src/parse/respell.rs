//! Traces a syntax error back to a misspelt keyword.
//!
//! Such a word reads as a name, so the parser fails at it or some way after it. But many good names
//! look like keywords (`len`, `foo`), so a guess counts only if the text parses better with the keyword.

use uplevel_source::{Diagnostic, near_miss};

use super::{Parser, messages};
use crate::lex::{KEYWORDS, Token};

/// How many tokens before the error may be to blame.
const LOOK_BACK: usize = 40;
/// Each guess parses the text again.
const MOST_GUESSES: usize = 4;
/// How many more tokens must parse to bear out a guess that changes more than letter case.
const CONVINCING_PROGRESS: usize = 16;

pub(super) fn misspelt_keyword(failed: &Parser) -> Option<Diagnostic> {
    let suspects = (failed.position.saturating_sub(LOOK_BACK)..=failed.position).rev();
    let guesses = suspects.filter(|&at| failed.lexemes[at].token == Token::Name).filter_map(|at| {
        let written = failed.file.slice(failed.lexemes[at].span);
        let nearest = near_miss(written, KEYWORDS.map(|(keyword, _)| keyword))?;
        Some((at, written, KEYWORDS.into_iter().find(|&(keyword, _)| keyword == nearest)?))
    });
    guesses.take(MOST_GUESSES).find_map(|(at, written, (keyword, token))| {
        let mut lexemes = failed.lexemes.to_vec();
        lexemes[at].token = token;
        let mut retry = Parser::new(failed.file, failed.lexed, &lexemes);
        let progress = if written.eq_ignore_ascii_case(keyword) { 1 } else { CONVINCING_PROGRESS };
        (retry.program().is_ok() || retry.position >= failed.position + progress)
            .then(|| messages::misspelt_keyword(written, keyword, lexemes[at].span))
    })
}
