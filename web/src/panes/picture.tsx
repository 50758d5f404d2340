/** The iterations of a nest before and after, drawn by the code that `explain --svg` uses. */
import { h, type JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { BROKEN_COLOUR, colourOf } from "../../../src/picture/colours.js";
import { drawPicture, widestStepOf, type Shape, type View } from "../../../src/picture/draw.js";
import { defaultProjection, layoutOf, type Projection } from "../../../src/picture/layout.js";
import type { Picture } from "../../../src/picture/picture.js";
import type { RegionReport } from "../../../src/api/report.js";
import type { Findings } from "../findings.js";
import { useRemembered } from "../state/storage.js";
import type { Desk } from "../state/use-workspace.js";
import type { Workspace } from "../state/workspace.js";
import { Axes, Sizes } from "./picture-controls.js";
import { Player } from "./player.js";

const ARROWS = { flow: "values passed on", all: "all dependences", none: "none" };
const KINDS = { flow: ["flow"], all: ["flow", "anti", "output"], none: [] } as const;
type Arrows = keyof typeof ARROWS;

interface Props {
  readonly desk: Desk;
  readonly findings: Findings;
  readonly region: RegionReport;
}

function elementOf({ tag, attributes, children = [] }: Shape): JSX.Element {
  return h(tag, attributes, ...children.map((child) => (typeof child === "string" ? child : elementOf(child))));
}

function progressOf(picture: Picture, { stage, step }: View): string {
  const { points, steps: after } = picture;
  const widest = stage === "after" && widestStepOf(picture);
  const steps = stage === "before" ? points.length : after;
  if (step === undefined)
    return `${steps} ${steps === 1 ? "step" : "steps"}${widest ? `, up to ${widest.width} at once` : ""}`;
  if (step >= steps) return `finished after ${steps}`;
  const running = stage === "before" ? 1 : points.filter((point) => point.step === step).length;
  return `step ${step + 1} of ${steps}${running > 1 ? `: ${running} at once` : ""}`;
}

function Figure({ title, picture, view }: { title: string; picture: Picture; view: View }): JSX.Element {
  const { space, x, y, arrows, step, colours } = view;
  const layout = useMemo(() => layoutOf(picture, view), [picture, space, x, y]);
  const drawing = useMemo(() => elementOf(drawPicture(picture, view, layout)), [layout, arrows, step, colours]);
  return (
    <figure class={view.stage}>
      <figcaption>
        <b>{title}</b> {progressOf(picture, view)}
      </figcaption>
      <svg
        viewBox={`0 0 ${layout.width} ${layout.height}`}
        preserveAspectRatio="xMidYMin"
        role="img"
        aria-label={`${title}: ${picture.points.length} iterations`}
      >
        {drawing}
      </svg>
    </figure>
  );
}

function Drawings({ desk, findings, region, picture }: Props & { picture: Picture }): JSX.Element {
  const [arrows, setArrows] = useRemembered("tab", "arrows", "flow", Object.keys(ARROWS) as Arrows[]);
  const [space, setSpace] = useRemembered("tab", "space", "source", ["source", "scheduled"]);
  const [scheduledAxes, setScheduledAxes] = useState<Workspace["axes"]>();
  const [time, setTime] = useState<{ picture: Picture; step: number }>();
  const own = useMemo(() => {
    const inNest = findings.statements.filter((statement) => statement.region === findings.workspace.picture.region);
    return picture.statements.map((id) => inNest.find((statement) => statement.id === id));
  }, [findings]);
  const colours = useMemo(() => own.map((statement, at) => statement?.number ?? at), [own]);

  const projectionOf = (of: Projection["space"]): Projection => {
    const { down = "", across = "" } = (of === "source" ? desk.workspace.axes : scheduledAxes) ?? {};
    const [y, x] = [picture.axes[of].indexOf(down), picture.axes[of].lastIndexOf(across)];
    return x < 0 || y < 0 || x === y ? defaultProjection(picture, of) : { space: of, x, y };
  };
  const pick = ({ space: of, x, y }: Projection): void => {
    const names = { down: picture.axes[of][y]!, across: picture.axes[of][x]! };
    if (of === "source") desk.edit((workspace) => ({ ...workspace, axes: names }));
    else setScheduledAxes(names);
  };
  const steps = picture.points.length;
  const step = time?.picture === picture ? time.step : steps;
  const shared = { arrows: KINDS[arrows], colours, step: step < steps ? step : undefined };
  const isChanged = region.status === "optimized";
  const hasTiles = picture.points.some(({ tile }) => tile >= 0);
  const afterSpace = isChanged ? space : "source";
  const { x, y } = projectionOf(afterSpace);
  const hidden = picture.axes[afterSpace].filter((_, axis) => axis !== x && axis !== y);
  const axes = (of: Projection["space"]): JSX.Element | false =>
    picture.axes[of].length > 1 && <Axes names={picture.axes[of]} projection={projectionOf(of)} onPick={pick} />;

  return (
    <div class="picture">
      <div class="drawings">
        <Figure
          title={isChanged ? "Before" : "As written"}
          picture={picture}
          view={{ ...shared, ...projectionOf("source"), stage: "before" }}
        />
        {isChanged && (
          <Figure title="After" picture={picture} view={{ ...shared, ...projectionOf(space), stage: "after" }} />
        )}
      </div>
      <Player step={step} steps={steps} onStep={(next) => setTime({ picture, step: next })} />
      <div class="side">
        <Sizes desk={desk} sizes={picture.sizes} />
        {axes("source")}
        <label class="field">
          Arrows
          <select value={arrows} onChange={(event) => setArrows(event.currentTarget.value as Arrows)}>
            {Object.entries(ARROWS).map(([name, title]) => (
              <option value={name}>{title}</option>
            ))}
          </select>
        </label>
        {isChanged && (
          <label class="check">
            <input
              type="checkbox"
              checked={space === "scheduled"}
              onChange={() => setSpace(space === "source" ? "scheduled" : "source")}
            />
            New loops as axes
          </label>
        )}
        {afterSpace === "scheduled" && axes("scheduled")}
        <ul class="legend">
          {own.map((statement, at) => (
            <li title={statement?.text}>
              <i style={{ background: colourOf(colours[at]!) }} />
              <code>{statement?.text ?? picture.statements[at]}</code>
            </li>
          ))}
          {picture.broken && (
            <li>
              <i class="stroke" style={{ background: BROKEN_COLOUR }} />
              the order that would be broken
            </li>
          )}
        </ul>
        <small>
          Each dot is one run of a statement, and an arrow leads to a run that must come later.
          {hidden.length === 1 && ` Inside a cell, ${hidden[0]} runs along the diagonal.`}
          {hidden.length > 1 &&
            ` Inside a cell, ${hidden.at(-1)} runs across and ${hidden.slice(0, -1).join(", ")} down.`}
          {hasTiles && ` After, each tile has a colour${picture.shrunkTiles ? "; they are shrunk to fit" : ""}.`}
          {picture.isPart && " Only the first iterations are shown."}
          {isChanged &&
            widestStepOf(picture) &&
            (hasTiles ? " Play shows which dots can run at once." : " Ringed dots can run at once.")}
        </small>
      </div>
    </div>
  );
}

export function PicturePane(props: Props): JSX.Element {
  const { desk, findings } = props;
  const { picture, noPicture } = findings.inspection;
  if (picture) return <Drawings {...props} picture={picture} />;
  return (
    <div class="empty">
      <p>There is no picture: {noPicture}.</p>
      {Object.keys(desk.workspace.picture.sizes).length > 0 && (
        <>
          <Sizes desk={desk} sizes={desk.workspace.picture.sizes} />
          <button
            class="button"
            onClick={() => desk.edit((workspace) => ({ ...workspace, picture: { ...workspace.picture, sizes: {} } }))}
          >
            Use small sizes
          </button>
        </>
      )}
    </div>
  );
}
