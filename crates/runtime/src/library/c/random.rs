//! Random numbers. Programs print them, so the sequences are glibc's.

use crate::{Arguments, Context, Engine, Outcome};

const DEGREE: usize = 31;
const SEPARATION: usize = 3;

/// The additive feedback generator behind `rand`.
#[derive(Clone)]
pub(super) struct Generator {
    words: [u32; DEGREE],
    rear: usize,
}

impl Generator {
    #[cold]
    pub(super) fn new(seed: u32) -> Generator {
        let mut word = seed.max(1) as i32;
        let next_word = |_| {
            let following = (16807 * i64::from(word)).rem_euclid(i32::MAX.into());
            std::mem::replace(&mut word, following as i32) as u32
        };
        let mut generator = Generator { words: std::array::from_fn(next_word), rear: 0 };
        (0..10 * DEGREE).for_each(|_| _ = generator.next());
        generator
    }

    #[inline]
    fn next(&mut self) -> u32 {
        let wrapped = |at: usize| if at >= DEGREE { at - DEGREE } else { at };
        let front = wrapped(self.rear + SEPARATION);
        self.words[front] = self.words[front].wrapping_add(self.words[self.rear]);
        self.rear = wrapped(self.rear + 1);
        self.words[front] >> 1
    }
}

pub(super) fn rand<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    Ok(cx.runtime.c.generator.get_or_insert_with(|| Generator::new(1)).next().into())
}

pub(super) fn srand<E: Engine>(cx: &mut Context<E>, &[seed, ..]: &Arguments) -> Outcome {
    cx.runtime.c.generator = Some(Generator::new(seed as u32));
    Ok(0)
}

pub(super) fn rand_r<E: Engine>(cx: &mut Context<E>, &[seed, ..]: &Arguments) -> Outcome {
    let mut state = u32::from_le_bytes(cx.engine.load(seed)?);
    let value = [11, 10, 10].into_iter().fold(0, |value, bits| {
        state = state.wrapping_mul(1_103_515_245).wrapping_add(12345);
        (value << bits) | ((state >> 16) % (1 << bits))
    });
    cx.engine.store(seed, &state.to_le_bytes())?;
    Ok(value.into())
}

/// The next state of the `drand48` family.
pub(super) fn next_48_bits<E>(cx: &mut Context<E>) -> u64 {
    let state = &mut cx.runtime.c.state_of_48_bits;
    *state = state.wrapping_mul(0x5_deec_e66d).wrapping_add(0xb) & ((1 << 48) - 1);
    *state
}

pub(super) fn srand48<E: Engine>(cx: &mut Context<E>, &[seed, ..]: &Arguments) -> Outcome {
    cx.runtime.c.state_of_48_bits = u64::from(seed as u32) << 16 | 0x330e;
    Ok(0)
}
