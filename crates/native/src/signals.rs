//! Turns the signals of unchecked mistakes, and interrupts, into faults with a line and a call chain.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::{mem, ptr};

use uplevel_lir::Violation;
use uplevel_runtime::{Address, Cutoff, Fault};

use crate::memory::Frame;
use crate::session::{CURRENT, RUNTIME_STACK_BYTES, abandon};

const SIGNALS: [c_int; 4] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL];

/// The handlers that were there before ours, in the order of [`SIGNALS`].
static EARLIER: OnceLock<[libc::sigaction; 4]> = OnceLock::new();

pub(crate) fn install() {
    EARLIER.get_or_init(|| {
        SIGNALS.map(|signal| {
            // SAFETY: a zeroed `sigaction` is valid, and `handle` has the form that `SA_SIGINFO` asks for.
            unsafe {
                let (mut ours, mut earlier): (libc::sigaction, libc::sigaction) = mem::zeroed();
                ours.sa_sigaction = handle as *const () as usize;
                ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
                libc::sigaction(signal, &ours, &mut earlier);
                earlier
            }
        })
    });
}

/// Stops the native code that runs on this thread, if any does, at its next instruction. A signal handler may call it.
pub fn interrupt() {
    // SAFETY: a session that is current outlives the call. Its code stays readable, and is not going to run again.
    unsafe {
        if let Some(session) = CURRENT.get().as_mut() {
            session.is_interrupted = true;
            let code = session.engine.base..session.engine.data();
            libc::mprotect(code.start as *mut c_void, (code.end - code.start) as usize, libc::PROT_READ);
        }
    }
}

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes valid pointers, and a session that is current outlives the signal.
    let (session, (address, code), registers) = unsafe {
        let registers = &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs;
        (CURRENT.get().as_mut(), ((*info).si_addr() as Address, (*info).si_code), registers)
    };
    let Some(session) = session else {
        // Not a program's doing: the instruction runs again, and meets the earlier handler.
        for (&signal, earlier) in SIGNALS.iter().zip(EARLIER.get().into_iter().flatten()) {
            // SAFETY: `earlier` came from `sigaction`.
            unsafe { libc::sigaction(signal, earlier, ptr::null_mut()) };
        }
        return;
    };
    let [instruction, frame, stack_top] =
        [libc::REG_RIP, libc::REG_RBP, libc::REG_RSP].map(|register| registers[register as usize] as Address);
    let engine = &mut session.engine;
    // Outside the image lies the runtime, unless the program has jumped to where there is no code at all.
    if engine.offset_of(instruction).is_some() {
        engine.interrupted = Some(Frame { resumes_at: instruction + 1, pointer: frame });
    } else if instruction == address {
        let resumes_at = engine.pushed_by_call(stack_top).unwrap_or(instruction);
        engine.interrupted = Some(Frame { resumes_at, pointer: frame });
    }

    // The program goes on in `report`, at the far end of its stack, where no frame that we need lies.
    let stack_pointer = ((session.engine.stack.start + RUNTIME_STACK_BYTES / 2) & !15) - 8;
    let cause = match signal {
        _ if session.is_interrupted => Cause::Interrupt,
        // The only trap that Cranelift adds to our code is that of a division by zero.
        libc::SIGFPE | libc::SIGILL => Cause::Division,
        _ if code == libc::SI_KERNEL => Cause::NoAddress,
        _ if instruction != address && (session.engine.base..session.engine.data()).contains(&address) => {
            Cause::Constant
        }
        _ => Cause::Address,
    };
    registers[libc::REG_RIP as usize] = report as *const () as i64;
    registers[libc::REG_RSP as usize] = stack_pointer as i64;
    registers[libc::REG_RDI as usize] = cause as i64;
    registers[libc::REG_RSI as usize] = address as i64;
}

#[repr(u64)]
enum Cause {
    Interrupt,
    Division,
    NoAddress,
    Constant,
    Address,
}

extern "sysv64" fn report(cause: Cause, address: Address) -> ! {
    abandon(match cause {
        Cause::Interrupt => Cutoff::Interrupt.into(),
        Cause::Division => Fault::of(Violation::ZeroDivisor).into(),
        Cause::NoAddress => Fault::of_no_address().into(),
        Cause::Constant => Fault::of_write_to_constant().into(),
        Cause::Address => Fault::at_address(address).into(),
    })
}
