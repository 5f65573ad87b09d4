//! Organisation files: the presets, and reading and checking a user's.

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};
use uplevel_source::{Diagnostic, SourceFile, pasted_character};

use crate::{FrameSize, Organisation, Part, Unit, WORD, Zone};

/// The newest version of the format. Files of every earlier one must still open.
const FORMAT: &str = "1";

/// For the size and for the load address, which the model machine's addresses must hold together.
const MOST_BYTES: u64 = 1 << 30;

macro_rules! presets {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../presets/", $name, ".toml")))),*] };
}

/// Each preset's name and text.
pub const PRESETS: &[(&str, &str)] = presets![
    "tam",
    "pl0",
    "chen",
    "chen-links",
    "chen-display",
    "sebesta",
    "dragon",
    "appel",
    "louden",
    "mepa",
    "x86-64"
];

/// What is wrong, and the keys and positions that lead to the value at fault.
struct Mistake {
    path: Vec<String>,
    message: String,
}

fn require(holds: bool, path: &str, message: &str) -> Result<(), Mistake> {
    let mistake =
        || Mistake { path: path.split('.').map(str::to_owned).collect(), message: message.to_owned() };
    holds.then_some(()).ok_or_else(mistake)
}

/// Such texts go into tables and pictures as they are.
fn require_plain(text: &str, path: &str) -> Result<(), Mistake> {
    require(!text.contains(char::is_control), path, "this must be one line, with no control characters")
}

impl Organisation {
    pub fn preset(name: &str) -> Option<Organisation> {
        let (_, text) = PRESETS.iter().find(|&&(known, _)| known == name)?;
        Some(toml::from_str::<Organisation>(text).expect("the presets are well formed").named(name))
    }

    /// For an engine that lays out its own frames: true sizes, and nothing that the run does not need.
    pub fn lean() -> Organisation {
        let mut lean = Organisation::preset("appel").expect("a preset");
        lean.strategy.lean = true;
        lean
    }

    pub fn read(file: &SourceFile) -> Result<Organisation, Diagnostic> {
        let at = |range, message: &str| Diagnostic::error(message).primary(file.span(range), "");
        let of_toml = |error: toml::de::Error| {
            let range = error.span().unwrap_or(0..0);
            let line = file.line_text(file.line_of(file.span(range.clone())));
            let help = line.split('#').next().and_then(pasted_character).into_iter().collect();
            Diagnostic { help, ..at(range, error.message()) }
        };
        let table = DeTable::parse(file.text()).map_err(of_toml)?;
        if let Some(format) =
            table.get_ref().get("format").filter(|value| &file.text()[value.span()] != FORMAT)
        {
            return Err(at(format.span(), &format!("this release reads only format {FORMAT}")));
        }
        let read = Organisation::deserialize(Deserializer::from(table.clone())).map_err(of_toml)?;
        let organisation = read.named(file.name());
        organisation.check().map_err(|Mistake { path, message }| {
            let whole = Spanned::new(0..0, DeValue::Table(table.into_inner()));
            let nearest = path.iter().fold(&whole, |value, step| match step.parse::<usize>() {
                Ok(position) => value.get_ref().get(position).unwrap_or(value),
                Err(_) => value.get_ref().get(step.as_str()).unwrap_or(value),
            });
            at(nearest.span(), &message)
        })?;
        Ok(organisation)
    }

    fn named(mut self, name: &str) -> Organisation {
        if let (Unit::Byte, Some(size @ (1 | 2 | 4 | 8))) = (self.memory.unit, self.memory.cell_size) {
            self.memory.unit = Unit::ByteOfCell(size);
        }
        Organisation { name: name.to_owned(), ..self }
    }

    fn check(&self) -> Result<(), Mistake> {
        self.check_memory()?;
        self.check_frame()?;
        self.check_registers()?;
        let Organisation { title, registers, notation, .. } = self;
        let texts = [
            ("title", Some(title)),
            ("registers.display", Some(&registers.display)),
            ("registers.outer-frames", registers.outer_frames.as_ref()),
            ("notation.non-local", notation.non_local.as_ref()),
        ];
        texts.iter().try_for_each(|(path, text)| text.map_or(Ok(()), |text| require_plain(text, path)))?;
        let rest = ["{hops}", "{level}", "{offset}"]
            .iter()
            .fold(self.notation.non_local.clone().unwrap_or_default(), |text, field| text.replace(field, ""));
        let message = "only `{hops}`, `{level}` and `{offset}` can stand in braces";
        require(!rest.contains(['{', '}']), "notation.non-local", message)
    }

    fn check_memory(&self) -> Result<(), Mistake> {
        let (memory, unit) = (&self.memory, self.memory.unit);
        let fits = memory.cell_size.is_none() || matches!(unit, Unit::ByteOfCell(_));
        require(fits, "memory.cell-size", "a cell is 1, 2, 4 or 8 bytes wide, with `unit = \"byte\"`")?;
        let (most, step) = (MOST_BYTES / unit.bytes(), if unit == Unit::Byte { 2 * WORD } else { WORD });
        for (key, value) in [("memory.size", memory.size), ("memory.load-address", memory.load_address)] {
            require(value <= most, key, &format!("the limit is {most} {}s", unit.name()))?;
            let message = format!("this must be a multiple of {}", step / unit.bytes());
            require((value * unit.bytes()).is_multiple_of(step), key, &message)?;
        }
        let has_all =
            [Zone::Static, Zone::Stack, Zone::Heap].iter().all(|zone| memory.zones().contains(zone));
        let message = "the zones are `static`, `stack` and `heap`, each once";
        require(has_all && memory.zones().len() == 3, "memory.zones", message)
    }

    fn check_frame(&self) -> Result<(), Mistake> {
        let (parts, varies) = (&self.frame.parts, self.frame.size == FrameSize::Varying);
        for (position, &part) in parts.iter().enumerate() {
            let (path, earlier) = (format!("frame.parts.{position}"), &parts[..position]);
            require(!earlier.contains(&part), &path, "this part is listed twice")?;
            let is_handed_over = matches!(part, Part::Arguments | Part::ArgumentCount | Part::StaticLink);
            require(
                !is_handed_over || !earlier.iter().any(|earlier| earlier.is_sized_by_callee()),
                &path,
                "the caller writes this part, so it must come before those whose size only the callee knows: \
                 `display`, `saved-registers`, `locals` and `temporaries`",
            )?;
            let is_last = position + 1 == parts.len();
            let message = "a frame of varying size keeps this among its locals";
            require(!varies || !matches!(part, Part::Temporaries | Part::OutgoingArguments), &path, message)?;
            require(part != Part::OutgoingArguments || is_last, &path, "this must be the last part")?;
            let message = "in a frame of varying size the locals must be the last part";
            require(!varies || part != Part::Locals || is_last, &path, message)?;
        }
        for (part, name) in [
            (Part::Arguments, "arguments"),
            (Part::FramePointer, "frame-pointer"),
            (Part::ReturnAddress, "return-address"),
            (Part::Locals, "locals"),
        ] {
            require(parts.contains(&part), "frame.parts", &format!("every frame needs the part `{name}`"))?;
        }
        self.frame.main.iter().enumerate().try_for_each(|(position, part)| {
            let message =
                "this must be one of the frame's links, its `return-address` or its `argument-count`";
            require(
                part.is_control_cell() && parts.contains(part),
                &format!("frame.main.{position}"),
                message,
            )
        })
    }

    fn check_registers(&self) -> Result<(), Mistake> {
        let registers = &self.registers;
        let names = &registers.names;
        let pointers = [
            ("static-base", Some(&registers.static_base)),
            ("frame-pointer", Some(&registers.frame_pointer)),
            ("stack-top", Some(&registers.stack_top)),
            ("heap-base", registers.heap_base.as_ref()),
            ("heap-top", registers.heap_top.as_ref()),
            ("names.result", names.result.as_ref()),
            ("names.return-address", names.return_address.as_ref()),
        ];
        let lists = [
            ("arguments", &names.arguments),
            ("caller-saved", &names.caller_saved),
            ("callee-saved", &names.callee_saved),
        ];
        let listed = lists.iter().flat_map(|(key, list)| {
            list.iter().enumerate().map(move |(position, name)| (format!("names.{key}.{position}"), name))
        });
        let mut seen = Vec::new();
        for (key, name) in
            pointers.iter().filter_map(|&(key, name)| Some((key.to_owned(), name?))).chain(listed)
        {
            let path = format!("registers.{key}");
            require(!name.is_empty(), &path, "a register's name cannot be empty")?;
            require_plain(name, &path)?;
            require(!seen.contains(&name), &path, &format!("another register is called `{name}`"))?;
            seen.push(name);
        }
        Ok(())
    }
}
