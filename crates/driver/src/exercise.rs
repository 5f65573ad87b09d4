//! Exam questions about the heap: a list of holes and requests, worked through by the real allocators.

use std::fmt::Write;
use std::ops::Range;
use std::str::FromStr;

use serde::Serialize;
pub use uplevel_runtime::FitRules;
use uplevel_runtime::PaperHeap;
use uplevel_source::quantity;
use uplevel_storage::Policy;

const SUFFIXES: [&str; 4] = ["", "K", "M", "G"];
/// Of holes, and of requests. An answer lists every hole after every request.
const MOST_GIVEN: usize = 500;
const LONGEST_NAME: usize = 64;

/// A number such as `212` or `64K`.
#[derive(Clone, Copy, Debug)]
pub struct Amount {
    /// With the suffix multiplied in.
    pub value: u64,
    /// The position of its suffix, which multiplies by that power of 1024.
    scale: usize,
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Amount, String> {
        let (digits, suffix) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let suffix = suffix.to_ascii_uppercase();
        let letter = suffix
            .strip_suffix("IB")
            .filter(|letter| !letter.is_empty())
            .or(suffix.strip_suffix('B'))
            .unwrap_or(&suffix);
        let scale = SUFFIXES.iter().position(|&known| known == letter);
        let Some(scale) = scale.filter(|_| !digits.is_empty()) else {
            return Err(format!("`{text}` is not a number such as 212 or 64K"));
        };
        let value = digits.parse::<u64>().ok().and_then(|number| number.checked_mul(1 << (10 * scale)));
        Ok(Amount { value: value.ok_or_else(|| format!("`{text}` is too large"))?, scale })
    }
}

fn size(text: &str) -> Result<Amount, String> {
    Some(text.parse::<Amount>()?)
        .filter(|size| size.value > 0)
        .ok_or_else(|| "a size is at least 1".to_owned())
}

/// `SIZE` or `SIZE@ADDRESS`.
#[derive(Clone, Copy, Debug)]
pub struct Hole {
    size: Amount,
    address: Option<Amount>,
}

impl FromStr for Hole {
    type Err = String;

    fn from_str(text: &str) -> Result<Hole, String> {
        Ok(match text.split_once('@') {
            Some((amount, address)) => Hole { size: size(amount)?, address: Some(address.parse()?) },
            None => Hole { size: size(text)?, address: None },
        })
    }
}

/// `SIZE`, `NAME=SIZE` or `free:NAME`.
#[derive(Clone, Debug)]
pub enum Request {
    /// A block of this size, with or without a name.
    Allocate(Option<String>, Amount),
    /// The end of the block of this name.
    Free(String),
}

impl FromStr for Request {
    type Err = String;

    fn from_str(text: &str) -> Result<Request, String> {
        let named = |name: &str| match (1..=LONGEST_NAME).contains(&name.chars().count())
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        {
            true => Ok(name.to_owned()),
            false => Err(format!("a name is made of letters and digits, at most {LONGEST_NAME}")),
        };
        Ok(match (text.strip_prefix("free:"), text.split_once('=')) {
            (Some(name), _) => Request::Free(named(name)?),
            (_, Some((name, amount))) => Request::Allocate(Some(named(name)?), size(amount)?),
            _ => Request::Allocate(
                None,
                size(text).map_err(|why| why + "; a request is SIZE, NAME=SIZE or free:NAME")?,
            ),
        })
    }
}

/// Sizes and addresses count the smallest unit that the question uses.
pub struct Exercise {
    scale: usize,
    holes: Vec<Range<u64>>,
    have_own_origins: bool,
    /// A name, and the size unless it is being freed.
    requests: Vec<(String, Option<u64>)>,
    rules: FitRules,
}

/// A block or a hole, in the answer's unit.
#[derive(Clone, Copy, Serialize)]
pub struct Stretch {
    /// Its lowest.
    pub address: u64,
    /// At least 1.
    pub size: u64,
}

/// An exercise worked through under one policy.
#[derive(Serialize)]
pub struct Answer {
    /// That policy.
    pub policy: Policy,
    /// `K`, `M`, `G` or nothing.
    pub unit: &'static str,
    /// Before the first request.
    pub holes: Vec<Stretch>,
    /// One for each request.
    pub steps: Vec<Step>,
}

/// What one request did.
#[derive(Serialize)]
pub struct Step {
    /// The block's name, given or made up.
    pub name: String,
    /// None where the block is freed.
    pub asked: Option<u64>,
    /// None where no hole will do, or none did.
    pub block: Option<Stretch>,
    /// How many holes were looked at.
    pub searched: u64,
    /// Afterwards.
    pub holes: Vec<Stretch>,
}

fn stretch(range: Range<u64>) -> Stretch {
    Stretch { address: range.start, size: range.end - range.start }
}

impl Exercise {
    /// Holes without addresses lie one after the other from 0, and are never joined.
    pub fn new(
        holes: &[Hole],
        requests: &[Request],
        smallest_hole: Option<Amount>,
        takes_high_end: bool,
    ) -> Result<Exercise, String> {
        for (count, what) in [(holes.len(), "holes"), (requests.len(), "requests")] {
            if count > MOST_GIVEN {
                return Err(format!("there are {count} {what}, and the limit is {MOST_GIVEN}"));
            }
        }
        let asked = requests.iter().filter_map(|request| match request {
            Request::Allocate(_, size) => Some(*size),
            Request::Free(_) => None,
        });
        let amounts = holes.iter().flat_map(|hole| hole.address.into_iter().chain([hole.size])).chain(asked);
        let scales =
            amounts.chain(smallest_hole).filter(|amount| amount.value > 0).map(|amount| amount.scale);
        let scale = scales.min().unwrap_or(0);
        let units = |amount: Amount| amount.value >> (10 * scale);

        let have_addresses = holes.iter().any(|hole| hole.address.is_some());
        if have_addresses && holes.iter().any(|hole| hole.address.is_none()) {
            return Err("give every hole an address, or none".to_owned());
        }
        let mut given = holes.to_vec();
        given.sort_by_key(|hole| hole.address.map(units));
        let mut holes: Vec<Range<u64>> = Vec::new();
        for hole in given {
            let start = hole.address.map_or(holes.last().map_or(0, |last| last.end), units);
            let end = start.checked_add(units(hole.size)).ok_or_else(too_large)?;
            match holes.last_mut() {
                Some(last) if start < last.end => {
                    return Err(format!("the hole at {start}{} overlaps the one before it", SUFFIXES[scale]));
                }
                Some(last) if have_addresses && start == last.end => last.end = end,
                _ => holes.push(start..end),
            }
        }
        Ok(Exercise {
            scale,
            have_own_origins: !have_addresses || holes.len() == 1,
            holes,
            requests: named(requests, units)?,
            rules: FitRules { smallest_hole: smallest_hole.map_or(1, units), takes_high_end },
        })
    }

    /// Fails where the policy cannot work with these holes.
    pub fn answer(&self, policy: Policy) -> Result<Answer, String> {
        let mut heap =
            PaperHeap::new(policy, &self.holes, self.have_own_origins, self.rules).ok_or_else(too_large)?;
        let holes = |heap: &PaperHeap| heap.holes().into_iter().map(stretch).collect();
        let mut answer =
            Answer { policy, unit: SUFFIXES[self.scale], holes: holes(&heap), steps: Vec::new() };
        for (name, asked) in self.requests.iter().cloned() {
            let (block, searched) = match asked.map(|units| heap.allocate(units)) {
                Some((block, searched)) => (block.map(stretch), searched),
                None => {
                    let block =
                        answer.steps.iter().rfind(|step| step.name == name).and_then(|step| step.block);
                    (block.inspect(|block| heap.free(block.address)), 0)
                }
            };
            answer.steps.push(Step { name, asked, block, searched, holes: holes(&heap) });
        }
        Ok(answer)
    }
}

fn too_large() -> String {
    format!(
        "the holes are too large: they must lie within {} of the smallest unit used",
        PaperHeap::MOST_UNITS / 4
    )
}

/// A request without a name is called by its number among those that allocate.
fn named(requests: &[Request], units: impl Fn(Amount) -> u64) -> Result<Vec<(String, Option<u64>)>, String> {
    let mut named: Vec<(String, Option<u64>)> = Vec::new();
    let mut number = 0;
    for (request, position) in requests.iter().zip(1..) {
        let (name, size) = match request {
            Request::Free(name) => (name.clone(), None),
            Request::Allocate(name, size) => {
                number += 1;
                (name.clone().unwrap_or_else(|| number.to_string()), Some(units(*size)))
            }
        };
        let mistake = match (size, named.iter().rfind(|(known, _)| *known == name)) {
            (None, None) => "is freed, but no earlier request has that name",
            (None, Some((_, None))) => "is freed a second time",
            (Some(_), Some((_, Some(_)))) => "already names a block that is in use",
            _ => {
                named.push((name, size));
                continue;
            }
        };
        return Err(format!("in request {position}, `{name}` {mistake}"));
    }
    Ok(named)
}

impl Answer {
    /// A table with a row for each request. Blocks and holes are written `SIZE@ADDRESS`.
    pub fn text(&self) -> String {
        let unit = self.unit;
        let show = |stretch: &Stretch| format!("{}{unit}@{}{unit}", stretch.size, stretch.address);
        let list = |holes: &[Stretch]| match holes {
            [] => "none".to_owned(),
            _ => holes.iter().map(show).collect::<Vec<_>>().join("  "),
        };
        let mut rows = vec![
            ["request", "block", "searched", "holes"].map(String::from),
            [String::new(), String::new(), String::new(), list(&self.holes)],
        ];
        for Step { name, asked, block, searched, holes } in &self.steps {
            let (request, lacking, searched) = match asked {
                Some(size) => (format!("{name}={size}{unit}"), "no room", searched.to_string()),
                None => (format!("free:{name}"), "had none", String::new()),
            };
            rows.push([request, block.as_ref().map_or(lacking.to_owned(), show), searched, list(holes)]);
        }
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let mut text = format!("{}\n", self.policy.name());
        for [request, block, searched, holes] in &rows {
            let _ = writeln!(
                text,
                "  {request:<0$}  {block:<1$}  {searched:>2$}  {holes}",
                width(0),
                width(1),
                width(2)
            );
        }
        let sizes = || self.steps.last().map_or(&self.holes, |last| &last.holes).iter().map(|hole| hole.size);
        let _ = write!(
            text,
            "  {}{unit} free in {}",
            sizes().sum::<u64>(),
            quantity(sizes().count() as u64, "hole")
        );
        if let (Some(largest), 2..) = (sizes().max(), sizes().count()) {
            let _ = write!(text, ", the largest of {largest}{unit}");
        }
        text + &format!("; {}{unit} unused inside blocks\n", self.wasted())
    }

    /// The internal fragmentation at the end.
    fn wasted(&self) -> u64 {
        let is_kept = |at: usize| self.steps[at + 1..].iter().all(|later| later.name != self.steps[at].name);
        let kept = self.steps.iter().enumerate().filter(|&(at, _)| is_kept(at));
        kept.filter_map(|(_, step)| Some(step.block?.size - step.asked?)).sum()
    }
}
