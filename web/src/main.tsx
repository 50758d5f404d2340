import { render } from "preact";
import { App } from "./app.js";
import { firstOpening } from "./state/use-workspace.js";
import "./styles/theme.css";
import "./styles/layout.css";
import "./styles/editor.css";
import "./styles/panes.css";

render(<App first={await firstOpening()} />, document.getElementById("app")!);
