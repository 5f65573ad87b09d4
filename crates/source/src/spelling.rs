//! Wording that the messages of all languages share.

/// Comparing two spellings takes the product of their lengths.
const LONGEST_MISSPELLING: usize = 100;

/// The candidate that `written` most likely is a slip for: the same but for letter case, or about one
/// edit in three letters away. Ties go to the first in alphabetical order, so any order of candidates
/// gives the same answer.
pub fn near_miss<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if written.len() > LONGEST_MISSPELLING {
        return None;
    }
    let folded = written.to_lowercase();
    let tolerance = (written.len() / 3).min(3);
    candidates
        .into_iter()
        .filter(|&candidate| candidate != written && candidate.len().abs_diff(written.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&folded, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance)
        .min()
        .map(|(_, candidate)| candidate)
}

/// `a`, `a and b`, `a, b and c`, with the given word before the last.
pub fn prose_list<T: AsRef<str>>(items: &[T], conjunction: &str) -> String {
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, earlier)) if !earlier.is_empty() => {
            format!("{} {conjunction} {last}", earlier.join(", "))
        }
        _ => items.concat(),
    }
}

/// `1 argument`, `2 arguments`.
pub fn quantity(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A user's text made safe for one line of a terminal: tabs become spaces, and other control characters escapes.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        match character {
            '\t' => shown.push(' '),
            _ if character.is_control() => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}
