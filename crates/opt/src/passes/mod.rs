//! One pass a file.

mod algebra;
pub(crate) mod dead;
pub(crate) mod fast_loop;
pub(crate) mod forward;
pub(crate) mod globals;
pub(crate) mod hoist;
pub(crate) mod inline;
pub(crate) mod promote;
pub(crate) mod ranges;
pub(crate) mod recursion;
pub(crate) mod rotate;
pub(crate) mod select;
pub(crate) mod simplify;
pub(crate) mod ssa;
pub(crate) mod thread;
pub(crate) mod tidy;
pub(crate) mod unbox;
