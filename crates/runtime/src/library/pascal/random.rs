//! Free Pascal's random numbers: Matsumoto and Nishimura's MT19937.

use crate::{Arguments, Context, Engine, Outcome};

const WORDS: usize = 624;
const MIDDLE: usize = 397;

#[derive(Clone, Default)]
pub(super) struct Twister {
    seed: u32,
    /// Empty until the first number after seeding.
    state: Vec<u32>,
    position: usize,
}

impl Twister {
    /// Free Pascal inverts `randseed` once it has used it, and so notices when it is set again.
    pub(super) fn seed(&self) -> u32 {
        if self.state.is_empty() { self.seed } else { !self.seed }
    }

    pub(super) fn reseed(&mut self, seed: u32) {
        if seed != self.seed() {
            *self = Twister { seed, ..Twister::default() };
        }
    }

    fn next(&mut self) -> u64 {
        if self.state.is_empty() {
            let step = |last: &mut u32, index: u32| {
                let next = (*last ^ *last >> 30).wrapping_mul(1_812_433_253).wrapping_add(index);
                Some(std::mem::replace(last, next))
            };
            self.state = (1..=WORDS as u32).scan(self.seed, step).collect();
        }
        let (state, at) = (&mut self.state, self.position);
        self.position = (at + 1) % WORDS;
        let joined = state[at] & 0x8000_0000 | state[self.position] & 0x7fff_ffff;
        state[at] = state[(at + MIDDLE) % WORDS] ^ joined >> 1 ^ ((joined & 1) * 0x9908_b0df);
        let mut output = state[at];
        output ^= output >> 11;
        output ^= output << 7 & 0x9d2c_5680;
        output ^= output << 15 & 0xefc6_0000;
        (output ^ output >> 18).into()
    }
}

pub(super) fn randomize<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    let now = cx.host.now();
    cx.runtime.pascal.random.reseed(now.as_secs() as u32 ^ now.subsec_nanos());
    Ok(0)
}

pub(super) fn below<E: Engine>(cx: &mut Context<E>, &[limit, ..]: &Arguments) -> Outcome {
    let limit = i64::from(limit as i32) + i64::from((limit as i32) < 0);
    Ok(((cx.runtime.pascal.random.next() as i64 * limit) >> 32) as u64)
}

pub(super) fn below_wide<E: Engine>(cx: &mut Context<E>, &[limit, ..]: &Arguments) -> Outcome {
    let twister = &mut cx.runtime.pascal.random;
    let bits = twister.next() | (twister.next() & 0x7fff_ffff) << 32;
    Ok((bits as i64).checked_rem(limit as i64).unwrap_or(0) as u64)
}

pub(super) fn fraction<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    Ok((cx.runtime.pascal.random.next() as f64 / (1u64 << 32) as f64).to_bits())
}

pub(super) fn between<E: Engine>(cx: &mut Context<E>, &[one, other, ..]: &Arguments) -> Outcome {
    let (one, other) = (one as i64, other as i64);
    Ok(below_wide(cx, &[one.abs_diff(other), 0, 0, 0, 0, 0])?.wrapping_add(one.min(other) as u64))
}
