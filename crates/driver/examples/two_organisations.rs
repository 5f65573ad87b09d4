//! Runs one program with static links and with a display, and shows its stack and its costs under each.

use std::error::Error;
use std::io;

use uplevel_driver::picture::{Medium, Options, Scene, paint_text};
use uplevel_driver::{CapturingHost, Choices, Engine, Input, Language, Moment, Organisation, Program};

const SOURCE: &str = "
let function outer(n: int): int =
      let function middle(): int =
            let function inner(): int = n * n + n
            in inner() end
      in middle() end
in printi(outer(6)) end";

fn main() -> Result<(), Box<dyn Error>> {
    let program = Program::compile(&Input::new("far.tig", SOURCE.into(), Language::Tiger))?;
    let moment: Moment = "inner".parse()?;
    for preset in ["tam", "mepa"] {
        let choices = Choices { organisation: Organisation::preset(preset), ..Choices::default() };

        let mut host = CapturingHost::new(io::empty());
        let run = program.run(Engine::Machine, &choices, &mut host);
        run.status?;
        let counts = run.counts.ok_or("the model machine counts")?;
        let output = String::from_utf8_lossy(&host.output);
        println!(
            "{preset}: prints {output}, in {} instructions with {} link loads\n",
            counts.instructions, counts.link_loads
        );

        let series = program.snapshots(Engine::Machine, &moment, &choices, &mut host, 10_000)?;
        let scene = Scene::of(&series.snapshots[0], &Options::default(), Medium::Text);
        println!("{}\n", paint_text(&scene, false));
    }
    Ok(())
}
