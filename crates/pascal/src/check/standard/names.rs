//! The standard types, constants and variables.

use super::Home::{self, Crt, Iso, Math, SysUtils, System};
use crate::check::Checker;
use crate::check::scopes::Entity;
use crate::check::types::Basic;
use crate::check::value::Form;
use uplevel_hir::{Reading, TypeId};

/// The runtime's numbers for the library's variables.
const RANDOM_SEED: i64 = 0;
pub(super) const EXIT_CODE: i64 = 1;
const FILE_MODE: i64 = 2;
const TEXT_ATTRIBUTE: i64 = 3;
const CHECK_BREAK: i64 = 4;

/// Free Pascal has these, and they are left out here.
pub(super) const LEFT_OUT: &str = "\
    addchar assigncrt bytebool changefileext charinset chdir comparebyte comparemem comparevalue createdir \
    currency currtostr dec2numb decimalseparator defaultformatsettings directoryexists diskfree disksize \
    ensurerange erroraddr errorcode exceptaddr exceptobject excludetrailingpathdelimiter exec \
    executeprocess exitproc expandfilename extractfiledir extractfiledrive extractfileext extractfilename \
    extractfilepath extractword fileage fileclose filecreate fileopen fileread filewrite findfirst \
    findnext forcedirectories formatsettings freeandnil getcurrentdir getdir getenv getenvironmentvariable \
    getheapstatus gettempdir hex2dec includetrailingpathdelimiter incmonth inherited inttoroman iszero \
    jmp_buf longbool longjmp maxintvalue maxvalue mean minintvalue minvalue mkdir numb2dec olevariant \
    padcenter popcnt pwidechar readstr removedir rmdir romantoint samevalue searchrec self setcurrentdir \
    setexceptionmask setjmp setstring simpleroundto sincos splitstring stddev stralloc strcat strcomp \
    strcopy strdispose strnew strpcopy strtobool strtodate strtodatetime strtotime sum sumint tarray \
    tclass tcomponent tfilestream tformatsettings tfplist tlist tmemorystream tobject tpoint trect \
    tsearchrec tstream tstringlist tstrings tthread tvarrec typeinfo unicodechar unicodestring \
    uniquestring utf8decode utf8encode variance variant widechar widestring wordbool wordcount";

#[derive(Clone, Copy)]
enum Datum {
    Type(fn(&Basic) -> TypeId),
    PointerTo(fn(&Basic) -> TypeId),
    ArrayOf(fn(&Basic) -> TypeId),
    Integer(i64),
    Real(f64),
    Text(&'static str),
    Truth(bool),
    MaxInt,
    File(i64),
    Setting(i64, fn(&Basic) -> TypeId),
    Class(&'static str),
    /// One of the values of an enumeration.
    Choice(&'static [&'static str], i128),
}

pub(super) const FLOAT_FORMATS: &[&str] = &["ffGeneral", "ffExponent", "ffFixed", "ffNumber", "ffCurrency"];
pub(super) const REPLACE_FLAGS: &[&str] = &["rfReplaceAll", "rfIgnoreCase"];

use Datum::{ArrayOf, Choice, Class, File, Integer, MaxInt, PointerTo, Real, Setting, Text, Truth, Type};

/// Each line gives all the names of one thing.
const DATA: &[(&[&str], Home, Datum)] = &[
    (&["integer"], Iso, Type(|basic| basic.integer)),
    (&["real"], Iso, Type(|basic| basic.double)),
    (&["boolean"], Iso, Type(|basic| basic.boolean)),
    (&["char"], Iso, Type(|basic| basic.char)),
    (&["text"], Iso, Type(|basic| basic.text)),
    (&["maxint"], Iso, MaxInt),
    (&["false"], Iso, Truth(false)),
    (&["true"], Iso, Truth(true)),
    (&["input"], Iso, File(1)),
    (&["output"], Iso, File(2)),
    (&["stdout"], System, File(2)),
    (&["erroutput", "stderr"], System, File(3)),
    (&["shortint", "int8"], System, Type(|basic| basic.shortint)),
    (&["byte", "uint8"], System, Type(|basic| basic.byte)),
    (&["smallint", "int16"], System, Type(|basic| basic.smallint)),
    (&["word", "uint16"], System, Type(|basic| basic.word)),
    (&["longint", "int32"], System, Type(|basic| basic.longint)),
    (&["cardinal", "longword", "dword", "uint32"], System, Type(|basic| basic.cardinal)),
    (&["int64", "nativeint", "sizeint", "ptrint", "intptr"], System, Type(|basic| basic.int64)),
    (&["qword", "uint64", "nativeuint", "sizeuint", "ptruint", "uintptr"], System, Type(|basic| basic.qword)),
    (&["single"], System, Type(|basic| basic.single)),
    (&["double", "tdatetime", "tdate", "ttime", "real48"], System, Type(|basic| basic.double)),
    (&["extended", "valreal", "comp"], System, Type(|basic| basic.extended)),
    (&["float"], Math, Type(|basic| basic.extended)),
    (&["ansichar"], System, Type(|basic| basic.char)),
    (&["string", "shortstring"], System, Type(|basic| basic.short_string)),
    (&["ansistring", "rawbytestring", "utf8string"], System, Type(|basic| basic.long_string)),
    (&["tfilename"], SysUtils, Type(|basic| basic.long_string)),
    (&["textfile"], System, Type(|basic| basic.text)),
    (&["pointer"], System, Type(|basic| basic.pointer)),
    (&["pchar", "pansichar"], System, PointerTo(|basic| basic.char)),
    (&["pbyte"], System, PointerTo(|basic| basic.byte)),
    (&["pword"], System, PointerTo(|basic| basic.word)),
    (&["pinteger", "plongint"], System, PointerTo(|basic| basic.longint)),
    (&["pcardinal", "plongword", "pdword"], System, PointerTo(|basic| basic.cardinal)),
    (&["pint64"], System, PointerTo(|basic| basic.int64)),
    (&["pdouble"], System, PointerTo(|basic| basic.double)),
    (&["ppointer"], System, PointerTo(|basic| basic.pointer)),
    (&["pboolean"], System, PointerTo(|basic| basic.boolean)),
    (&["tbytes"], SysUtils, ArrayOf(|basic| basic.byte)),
    (&["tstringarray"], SysUtils, ArrayOf(|basic| basic.long_string)),
    (&["maxlongint"], System, Integer(i32::MAX as i64)),
    (&["maxsmallint"], System, Integer(i16::MAX as i64)),
    (&["lineending", "slinebreak"], System, Text("\n")),
    (&["directoryseparator"], System, Text("/")),
    (&["pathseparator"], System, Text(":")),
    (&["driveseparator"], System, Text("")),
    (&["drivedelim"], SysUtils, Text("")),
    (&["pathsep"], SysUtils, Text(":")),
    (&["pathdelim"], SysUtils, Text("/")),
    (&["emptystr"], SysUtils, Text("")),
    (&["msecsperday"], SysUtils, Integer(86_400_000)),
    (&["secsperday"], SysUtils, Integer(86_400)),
    (&["fmopenread"], SysUtils, Integer(0)),
    (&["fmopenwrite"], SysUtils, Integer(1)),
    (&["fmopenreadwrite"], SysUtils, Integer(2)),
    (&["infinity"], Math, Real(f64::INFINITY)),
    (&["neginfinity"], Math, Real(f64::NEG_INFINITY)),
    (&["nan"], Math, Real(f64::NAN)),
    (&["maxdouble"], Math, Real(1.7e308)),
    (&["randseed"], System, Setting(RANDOM_SEED, |basic| basic.cardinal)),
    (&["exitcode"], System, Setting(EXIT_CODE, |basic| basic.longint)),
    (&["filemode"], System, Setting(FILE_MODE, |basic| basic.byte)),
    (&["textattr"], Crt, Setting(TEXT_ATTRIBUTE, |basic| basic.byte)),
    (&["checkbreak"], Crt, Setting(CHECK_BREAK, |basic| basic.boolean)),
    (&["screenwidth", "windmaxx"], Crt, Integer(80)),
    (&["screenheight", "windmaxy"], Crt, Integer(25)),
    (&["black", "bw40"], Crt, Integer(0)),
    (&["blue", "co40", "c40", "windminx", "windminy"], Crt, Integer(1)),
    (&["green", "bw80"], Crt, Integer(2)),
    (&["cyan", "co80", "c80", "lastmode"], Crt, Integer(3)),
    (&["red"], Crt, Integer(4)),
    (&["magenta"], Crt, Integer(5)),
    (&["brown"], Crt, Integer(6)),
    (&["lightgray", "mono"], Crt, Integer(7)),
    (&["darkgray"], Crt, Integer(8)),
    (&["lightblue"], Crt, Integer(9)),
    (&["lightgreen"], Crt, Integer(10)),
    (&["lightcyan"], Crt, Integer(11)),
    (&["lightred"], Crt, Integer(12)),
    (&["lightmagenta"], Crt, Integer(13)),
    (&["yellow"], Crt, Integer(14)),
    (&["white"], Crt, Integer(15)),
    (&["blink"], Crt, Integer(128)),
    (&["font8x8"], Crt, Integer(256)),
    (&["ffgeneral"], SysUtils, Choice(FLOAT_FORMATS, 0)),
    (&["ffexponent"], SysUtils, Choice(FLOAT_FORMATS, 1)),
    (&["fffixed"], SysUtils, Choice(FLOAT_FORMATS, 2)),
    (&["ffnumber"], SysUtils, Choice(FLOAT_FORMATS, 3)),
    (&["rfreplaceall"], SysUtils, Choice(REPLACE_FLAGS, 0)),
    (&["rfignorecase"], SysUtils, Choice(REPLACE_FLAGS, 1)),
    (&["exception"], SysUtils, Class("Exception/")),
    (&["eabort"], SysUtils, Class("Exception/EAbort/")),
    (&["eargumentexception"], SysUtils, Class("Exception/EArgumentException/")),
    (&["eassertionfailed"], SysUtils, Class("Exception/EAssertionFailed/")),
    (&["econverterror"], SysUtils, Class("Exception/EConvertError/")),
    (&["einouterror"], SysUtils, Class("Exception/EInOutError/")),
    (&["eoutofmemory"], SysUtils, Class("Exception/EOutOfMemory/")),
    (&["eexternal"], SysUtils, Class("Exception/EExternal/")),
    (&["eaccessviolation"], SysUtils, Class("Exception/EExternal/EAccessViolation/")),
    (&["einterror"], SysUtils, Class("Exception/EExternal/EIntError/")),
    (&["edivbyzero"], SysUtils, Class("Exception/EExternal/EIntError/EDivByZero/")),
    (&["eintoverflow"], SysUtils, Class("Exception/EExternal/EIntError/EIntOverflow/")),
    (&["erangeerror"], SysUtils, Class("Exception/EExternal/EIntError/ERangeError/")),
    (&["ematherror"], SysUtils, Class("Exception/EExternal/EMathError/")),
    (&["einvalidop"], SysUtils, Class("Exception/EExternal/EMathError/EInvalidOp/")),
    (&["eoverflow"], SysUtils, Class("Exception/EExternal/EMathError/EOverflow/")),
    (&["ezerodivide"], SysUtils, Class("Exception/EExternal/EMathError/EZeroDivide/")),
    (&["einvalidargument"], Math, Class("Exception/EExternal/EMathError/EInvalidArgument/")),
];

pub(super) fn homes() -> impl Iterator<Item = (&'static str, Home)> {
    DATA.iter().flat_map(|&(names, home, _)| names.iter().map(move |&name| (name, home)))
}

impl Checker<'_> {
    pub(super) fn standard_datum(&mut self, name: &str) -> Option<Entity> {
        let &(_, _, datum) = DATA.iter().find(|known| known.0.contains(&name) && self.is_at_hand(known.1))?;
        Some(match datum {
            Type(pick) => Entity::Type(pick(&self.basic)),
            PointerTo(pick) => Entity::Type(self.pointer_to(pick(&self.basic))),
            ArrayOf(pick) => Entity::Type(self.dynamic_type(pick(&self.basic))),
            Integer(value) => Entity::Constant(self.integer_constant(value.into())),
            MaxInt => Entity::Constant(self.integer_constant(self.bounds(self.basic.integer).1)),
            Real(value) => Entity::Constant(self.real_constant(value, self.basic.extended)),
            Text(text) => Entity::Constant(self.text_constant(text.as_bytes())),
            Truth(value) => Entity::Constant(self.truth_constant(value)),
            File(handle) => self.standard_file(name, handle)?,
            Setting(number, pick) => Entity::Setting(number, pick(&self.basic)),
            Class(lineage) => Entity::Class(lineage.into()),
            Choice(names, number) => {
                let ty = self.library_enumeration(names);
                Entity::Constant(self.value_of(Form::Ordinal(number), ty))
            }
        })
    }

    pub(super) fn library_enumeration(&mut self, names: &'static [&'static str]) -> TypeId {
        if let Some(known) = self.environment.enumerations.iter().find(|known| known.0 == names) {
            return known.1;
        }
        let reading = Reading::Enumeration(names.iter().map(|&name| name.to_owned()).zip(0..).collect());
        let ty = self.host_type(&format!("({})", names.join(", ")), (0, names.len() as i128 - 1), 4, reading);
        self.environment.enumerations.push((names, ty));
        ty
    }
}
