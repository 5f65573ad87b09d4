//! Changes to a text. Gentle ones often leave a program that compiles; rough ones seldom do.

use std::collections::HashMap;

use crate::case::Case;
use crate::tokens::{Kind, Token, balanced_ends, join, split};
use crate::vocabulary::{BYTES, NUMBERS, TEXTS, Vocabulary};

/// `extension` names the kind of file, whose siblings and vocabulary lend their words.
pub(crate) fn mutate(case: &mut Case, bytes: &[u8], extension: &str) -> Vec<u8> {
    let sibling = String::from_utf8_lossy(&case.corpus.pick(extension, &mut case.random).bytes);
    mutate_with(case, bytes, &sibling, Vocabulary::of(extension))
}

pub(crate) fn mutate_with(case: &mut Case, bytes: &[u8], sibling: &str, words: Vocabulary) -> Vec<u8> {
    let tokens = split(&String::from_utf8_lossy(bytes), words.comment);
    if tokens.is_empty() || case.one_in(12) {
        return by_byte(case, bytes);
    }
    let sibling = Some(split(sibling, words.comment)).filter(|other| !other.is_empty() && case.random.bool());
    let sibling = sibling.unwrap_or_else(|| tokens.clone());
    let mut mutant = Mutant { case, tokens, sibling, words };
    match mutant.case.random.u8(..16) {
        0 | 1 => mutant.roughly(),
        2 => mutant.move_line(),
        3..=6 => mutant.replace_by_like(),
        7..=10 => mutant.splice(),
        11 | 12 => mutant.wrap_operand(),
        _ => mutant.add_phrase(),
    }
    join(&mutant.tokens).into_bytes()
}

/// A short program that gives extreme arguments to the library, of which the project's programs call only a part.
pub(crate) fn library_calls(case: &mut Case, extension: &str) -> Vec<u8> {
    let mut mutant =
        Mutant { case, tokens: Vec::new(), sibling: Vec::new(), words: Vocabulary::of(extension) };
    mutant.fill("«program»", 0, 0).into_bytes()
}

pub(crate) fn by_byte(case: &mut Case, bytes: &[u8]) -> Vec<u8> {
    let (mut bytes, at) = (bytes.to_vec(), case.random.usize(..=bytes.len()));
    let end = bytes.len().min(at + case.random.usize(1..=4));
    match case.random.u8(..12) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at..end)),
        2 | 3 => bytes[at..end].fill_with(|| case.random.u8(..)),
        4 => bytes[at..end].fill(case.pick(&[0, 1, 0x7f, 0x80, 0xff])),
        5 => {
            let ending = case.pick(&["\r", "\r\n", " "]).as_bytes();
            bytes = bytes.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(ending);
        }
        6 => {
            let text = format!("\u{feff}{}", String::from_utf8_lossy(&bytes));
            bytes = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            bytes.truncate(bytes.len() - case.random.usize(..2));
        }
        _ => drop(bytes.splice(at..at, case.pick(BYTES).iter().copied())),
    }
    bytes
}

struct Mutant<'a, 'c> {
    case: &'a mut Case<'c>,
    /// Neither list is empty before a change.
    tokens: Vec<Token>,
    sibling: Vec<Token>,
    words: Vocabulary,
}

impl Mutant<'_, '_> {
    fn anywhere(&mut self) -> usize {
        self.case.random.usize(..self.tokens.len())
    }

    fn one_of(&mut self, words: &str) -> String {
        self.case.random.choice(words.split(' ').collect::<Vec<_>>()).unwrap_or_default().to_owned()
    }

    fn is_name(&self, token: &Token) -> bool {
        token.kind == Kind::Word && !self.words.keywords.split(' ').any(|keyword| keyword == token.text)
    }

    /// One that stands near is likely to be in scope.
    fn name_near(&mut self, at: usize) -> String {
        let reach = self.case.pick(&[12, 40, 1000]);
        let near = &self.tokens[at.saturating_sub(reach)..self.tokens.len().min(at + reach / 4)];
        let names: Vec<&Token> = near.iter().filter(|token| self.is_name(token)).collect();
        self.case.random.choice(names).map_or("x".to_owned(), |token| token.text.clone())
    }

    fn roughly(&mut self) {
        let (at, other) = (self.anywhere(), self.anywhere());
        let end = self.tokens.len().min(at + self.case.pick(&[1, 1, 1, 2, 3, 8]));
        match self.case.random.u8(..7) {
            0 => self.tokens.truncate(at),
            1 => drop(self.tokens.drain(at..end)),
            2 => self.tokens.swap(at, if self.case.random.bool() { other } else { end - 1 }),
            3 => self.tokens[at].text = self.one_of(self.words.keywords),
            4 => self.tokens[at] = self.case.pick(&self.sibling),
            5 => self.tokens.insert(at, self.case.pick(&self.sibling)),
            _ => {
                let copies = join(&self.tokens[at..end]).repeat(self.case.pick(&[1, 1, 1, 2, 40, 300]));
                self.tokens[at].text.insert_str(0, &copies);
            }
        }
    }

    /// Deletes, copies or moves it.
    fn move_line(&mut self) {
        let text = join(&self.tokens);
        let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
        let from = self.case.random.usize(..lines.len());
        let line = if self.case.random.bool() { lines.remove(from) } else { lines[from] };
        if !self.case.one_in(4) {
            lines.insert(self.case.random.usize(from.saturating_sub(8)..=lines.len().min(from + 8)), line);
        }
        self.tokens = split(&lines.concat(), None);
    }

    fn replace_by_like(&mut self) {
        let kind =
            self.case.pick(&[Kind::Word, Kind::Word, Kind::Number, Kind::Number, Kind::Quoted, Kind::Symbol]);
        let group_of = |token: &Token| {
            self.words.groups.lines().find(|group| group.split(' ').any(|word| word == token.text))
        };
        let fits = |token: &Token| match kind {
            Kind::Symbol => group_of(token).is_some(),
            Kind::Word => self.is_name(token),
            _ => token.kind == kind,
        };
        let places: Vec<usize> = (0..self.tokens.len()).filter(|&at| fits(&self.tokens[at])).collect();
        let Some(at) = self.case.random.choice(places) else { return self.roughly() };
        self.tokens[at].text = match (kind, group_of(&self.tokens[at])) {
            (Kind::Number, _) => self.number(),
            (Kind::Quoted, _) => format!("{1}{0}{1}", self.text(), &self.tokens[at].text[..1]),
            (_, Some(group)) => self.one_of(group),
            _ => self.name_near(at),
        };
    }

    fn number(&mut self) -> String {
        if self.case.one_in(3) { self.case.random.u8(..10).to_string() } else { self.one_of(NUMBERS) }
    }

    fn text(&mut self) -> String {
        let piece = self.case.pick(TEXTS).repeat(self.case.pick(&[1, 1, 1, 1, 2, 300]));
        if self.case.one_in(4) { piece + self.case.pick(TEXTS) } else { piece }
    }

    /// Puts in a phrase of the sibling that has the same tokens on both sides as the one that it replaces.
    fn splice(&mut self) {
        for _ in 0..20 {
            let before = self.anywhere();
            let ends: Vec<usize> = balanced_ends(&self.tokens, before + 1).take(12).collect();
            let end = self.case.random.choice(ends).filter(|_| !self.case.one_in(5)).unwrap_or(before);
            let Some(after) = self.tokens.get(end) else { continue };
            let follows = |&end: &usize| self.sibling.get(end).is_some_and(|token| token.text == after.text);
            let phrases: Vec<_> = (1..self.sibling.len())
                .filter(|&start| self.sibling[start - 1].text == self.tokens[before].text)
                .flat_map(|start| {
                    balanced_ends(&self.sibling, start)
                        .take(30)
                        .filter(follows)
                        .take(2)
                        .map(move |end| start..end)
                })
                .collect();
            if let Some(phrase) = self.case.random.choice(phrases) {
                // Where nothing is replaced, the token on both sides is one and the same, and is doubled.
                let phrase = self.adopt(self.sibling[phrase].to_vec(), before);
                self.tokens = [&self.tokens[..=before], &phrase, &self.tokens[end..]].concat();
                return;
            }
        }
    }

    /// Names that are strange here mostly give way to local ones.
    fn adopt(&mut self, mut phrase: Vec<Token>, at: usize) -> Vec<Token> {
        let mut renamed = HashMap::new();
        for token in &mut phrase {
            let is_known = |word: &str| word == token.text;
            let own = self.tokens.iter().map(|own| own.text.as_str());
            if self.is_name(token) && !own.chain(self.words.groups.split_whitespace()).any(is_known) {
                let name = if self.case.one_in(6) { token.text.clone() } else { self.name_near(at) };
                token.text = renamed.entry(token.text.clone()).or_insert(name).clone();
            }
        }
        phrase
    }

    fn wrap_operand(&mut self) {
        let is_operand = |&at: &usize| {
            let (before, token) = (&self.tokens[at - 1], &self.tokens[at]);
            !self.is_name(before)
                && (self.is_name(token) || matches!(token.kind, Kind::Number | Kind::Quoted))
        };
        let places: Vec<usize> = (1..self.tokens.len()).filter(is_operand).collect();
        let Some(at) = self.case.random.choice(places) else { return self.roughly() };
        let form = self.form("operand");
        self.tokens[at].text = self.fill(form, at, 2).replace('¤', &self.tokens[at].text);
    }

    /// A statement or a declaration.
    fn add_phrase(&mut self) {
        let places: Vec<usize> = (0..self.tokens.len()).filter(|&at| self.tokens[at].text == ";").collect();
        let Some(at) = self.case.random.choice(places) else { return self.splice() };
        let form = self.form("phrase");
        let phrase = self.fill(form, at, 2);
        self.tokens[at].space += &format!("{phrase} ");
    }

    fn form(&mut self, class: &str) -> &'static str {
        let forms = self.words.forms.lines().filter_map(|line| line.strip_prefix(class)?.strip_prefix(": "));
        let forms: Vec<&str> = forms.flat_map(|line| line.split(" ¦ ")).collect();
        self.case.random.choice(forms).unwrap_or("¤")
    }

    /// Fills the gaps of a form; [`Vocabulary::forms`] says what they mean.
    fn fill(&mut self, form: &str, at: usize, depth: u8) -> String {
        let mut text = String::new();
        for (position, piece) in form.split(['«', '»']).enumerate() {
            text += &match piece {
                _ if position % 2 == 0 => piece.to_owned(),
                "name" => self.name_near(at),
                "number" => self.number(),
                "text" => self.text(),
                "newline" => "\n".to_owned(),
                "value" if depth > 0 && self.case.one_in(3) => {
                    let form = self.form("operand");
                    self.fill(&form.replace('¤', "«value»"), at, depth - 1)
                }
                "value" if self.case.random.bool() => self.name_near(at),
                "value" => self.fill("«literal»", at, 0),
                _ => match self.words.groups.lines().find(|group| group.split(' ').next() == Some(piece)) {
                    Some(group) => self.one_of(group),
                    None => {
                        let form = self.form(piece);
                        self.fill(form, at, depth.saturating_sub(1))
                    }
                },
            };
        }
        text
    }
}
