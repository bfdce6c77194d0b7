import time
from pathlib import Path

REFERENCE_DIRECTORY = Path(__file__).parents[2] / "shared/reference"


def time_interleaved(*jobs, repeat_count=7):
    """Return the minimum seconds of each job. The jobs alternate, so that other load affects all alike."""
    min_seconds = [float("inf")] * len(jobs)
    for _ in range(repeat_count):
        for index, job in enumerate(jobs):
            started_at = time.perf_counter()
            job()
            min_seconds[index] = min(min_seconds[index], time.perf_counter() - started_at)
    return min_seconds


def measure_paint_time(control):
    """Return the milliseconds from using a control until its response has been painted."""
    return control.evaluate(
        """async (control) => {
          const pause = (ms) => new Promise((done) => setTimeout(done, ms));
          const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
          const part = control.closest(".figure, .exercise");
          const token = () => part.querySelector("[name=token]")?.value;
          part.scrollIntoView();
          await frame();
          const [before, began] = [token(), performance.now()];
          if (control.matches("button")) control.click();
          else {
            if (control.options) control.selectedIndex = (control.selectedIndex + 1) % control.options.length;
            else control.value = Number(control.value) < Number(control.max) ? control.max : control.min;
            control.dispatchEvent(new Event(control.options ? "change" : "input", { bubbles: true }));
          }
          while (before ? token() === before : part.ariaBusy) await pause(0);
          await frame();
          const taken = performance.now() - began;
          // An arrow may still be travelling.
          if (!matchMedia("(prefers-reduced-motion: reduce)").matches) await pause(450);
          return taken;
        }"""
    )
