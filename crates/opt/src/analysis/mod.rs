//! Facts about code that passes ask for. Nothing here changes a function.

pub(crate) mod calls;
pub(crate) mod effects;
pub(crate) mod graph;
pub(crate) mod induction;
pub(crate) mod loops;
