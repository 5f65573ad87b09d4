//! Random programs that are well typed, end, and read nothing unset. Some end with a fault.

mod imperative;
mod tiger;
mod triangle;

pub(crate) use imperative::{c, pascal};
pub(crate) use tiger::tiger;
pub(crate) use triangle::triangle;

struct Routine<T> {
    name: String,
    parameters: Vec<T>,
    result: Option<T>,
}

/// The names that are visible, with types of kind `T`.
struct Generator<T, C = ()> {
    random: fastrand::Rng,
    names: usize,
    /// With whether each can be assigned.
    variables: Vec<(String, T, bool)>,
    routines: Vec<Routine<T>>,
    /// Whatever else one kind of program needs.
    context: C,
}

impl<T: Copy + PartialEq, C> Generator<T, C> {
    fn new(seed: u64, context: C) -> Self {
        Generator {
            random: fastrand::Rng::with_seed(seed),
            names: 0,
            variables: Vec::new(),
            routines: Vec::new(),
            context,
        }
    }

    fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn pick<I: Copy>(&mut self, choices: &[I]) -> I {
        choices[self.random.usize(..choices.len())]
    }

    fn variable(&mut self, ty: T, assignable: bool) -> Option<String> {
        let fitting: Vec<_> = self.variables.iter().filter(|v| v.1 == ty && (v.2 || !assignable)).collect();
        self.random.choice(fitting).map(|variable| variable.0.clone())
    }

    fn routine(&mut self, result: Option<T>) -> Option<(String, Vec<T>)> {
        let fitting: Vec<_> = self.routines.iter().filter(|routine| routine.result == result).collect();
        self.random.choice(fitting).map(|routine| (routine.name.clone(), routine.parameters.clone()))
    }

    fn scoped(&mut self, build: impl FnOnce(&mut Self) -> String) -> String {
        let (variables, routines) = (self.variables.len(), self.routines.len());
        let text = build(self);
        self.variables.truncate(variables);
        self.routines.truncate(routines);
        text
    }

    fn several(
        &mut self,
        most: usize,
        separator: &str,
        mut build: impl FnMut(&mut Self) -> String,
    ) -> String {
        (0..self.random.usize(1..=most)).map(|_| build(self)).collect::<Vec<_>>().join(separator)
    }
}
