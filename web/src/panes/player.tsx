/** A slider over the steps of an execution, and a button that plays them. */
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";

const WHOLE_RUN_MS = 12_000;
const [SHORTEST_STEP_MS, LONGEST_STEP_MS] = [70, 400];

interface Props {
  /** From 0 to `steps`, where all have run. */
  readonly step: number;
  readonly steps: number;
  readonly onStep: (step: number) => void;
}

export function Player({ step, steps, onStep }: Props): JSX.Element {
  const [isPlaying, setPlaying] = useState(false);
  useEffect(() => {
    if (!isPlaying) return undefined;
    if (step >= steps) return void setPlaying(false);
    const timer = setTimeout(
      () => onStep(step + 1),
      Math.max(SHORTEST_STEP_MS, Math.min(LONGEST_STEP_MS, WHOLE_RUN_MS / steps)),
    );
    return () => clearTimeout(timer);
  }, [isPlaying, step, steps]);
  const toggle = (): void => {
    if (!isPlaying && step >= steps) onStep(0);
    setPlaying(!isPlaying);
  };
  return (
    <div class="player">
      <button class="button primary" onClick={toggle}>
        {isPlaying ? "Pause" : "Play"}
      </button>
      <input
        type="range"
        aria-label="Step"
        aria-valuetext={step < steps ? `step ${step + 1} of ${steps}` : "finished"}
        min={0}
        max={steps}
        value={step}
        onInput={(event) => (setPlaying(false), onStep(event.currentTarget.valueAsNumber))}
      />
    </div>
  );
}
