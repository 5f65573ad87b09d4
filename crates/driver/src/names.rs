//! The name of each choice, as flags and tables spell it.

use uplevel_binding::{CopyBackAddress, CopyBackOrder, Pass, Scope};
use uplevel_storage::{Frames, Links, Saves};

use crate::Axis;

/// Choices with their names.
pub type Named<T> = &'static [(&'static str, T)];

/// Of `--frames`.
pub const FRAMES: Named<Frames> = &[("static", Frames::Static), ("stack", Frames::Stack)];

/// Of `--links`.
pub const LINKS: Named<Links> = &[
    ("none", Links::None),
    ("static", Links::Static),
    ("display", Links::Display),
    ("frame-display", Links::FrameDisplay),
    ("lift", Links::Lift),
];

/// Of `--pass`.
pub const PASS: Named<Pass> = &[
    ("value", Pass::Value),
    ("reference", Pass::Reference),
    ("result", Pass::Result),
    ("value-result", Pass::ValueResult),
    ("name", Pass::Name),
    ("need", Pass::Need),
];

/// Of `--copy-back-address`.
pub const COPY_BACK_ADDRESS: Named<CopyBackAddress> =
    &[("call", CopyBackAddress::Call), ("return", CopyBackAddress::Return)];

/// Of `--copy-back-order`.
pub const COPY_BACK_ORDER: Named<CopyBackOrder> =
    &[("left-to-right", CopyBackOrder::LeftToRight), ("right-to-left", CopyBackOrder::RightToLeft)];

/// Of `--scope`.
pub const SCOPE: Named<Scope> =
    &[("static", Scope::Static), ("dynamic", Scope::Dynamic), ("dynamic-deep", Scope::DynamicDeep)];

/// Of `--saves`.
pub const SAVES: Named<Saves> =
    &[("caller", Saves::Caller), ("callee", Saves::Callee), ("mixed", Saves::Mixed)];

/// Those that a comparison tries.
pub const ARGUMENT_REGISTERS: Named<u8> = &[("0", 0), ("2", 2), ("4", 4), ("6", 6)];

/// Of `--vary`.
pub const AXES: Named<Axis> = &[
    ("pass", Axis::Pass),
    ("scope", Axis::Scope),
    ("links", Axis::Links),
    ("frames", Axis::Frames),
    ("saves", Axis::Saves),
    ("arg-regs", Axis::ArgumentRegisters),
    ("org", Axis::Organisation),
    ("heap", Axis::Heap),
    ("gc", Axis::Collector),
];
