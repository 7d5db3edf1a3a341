import { html } from "lit-html";
import { icon, iconButton } from "../controls/icons.js";
import { menu } from "../controls/menu.js";
import { exportMenu } from "../export/menu.js";
import { lessonsButton } from "../lessons/picker.js";
import { openGallery, problemTitle } from "../panels/gallery.js";
import { openUpload } from "../panels/upload.js";
import { dark, projector, toggleDark, toggleProjector } from "../state/appearance.js";
import { catalog } from "../state/catalog.js";
import { openPreset } from "../state/document.js";
import { openCheck } from "../studies/open.js";
import { SHARE_ITEMS } from "./share.js";

const PRESET_ITEMS = catalog.presets.map(({ title, experiment }) => ({
  label: title,
  action: () => openPreset(experiment),
}));

export const header = () => html`
  <h1>
    <svg viewBox="3 3 26 26" aria-hidden="true"><path d="M7 7l4 13 5-7 3 9 5 1" /><circle cx="24" cy="23" r="3" /></svg>
    Steepest
  </h1>
  <button class="problem" aria-haspopup="dialog" @click=${openGallery}>
    <small>Problem</small><b>${problemTitle()}</b>${icon("down")}
  </button>
  <nav aria-label="Experiments">
    <button class="quiet" aria-haspopup="dialog" @click=${openUpload}>Your data</button>
    <button class="quiet" @click=${openCheck} title="Does your own loop print NaN, or the wrong numbers? Paste what it printed">Check my run</button>
    ${lessonsButton()}
    ${menu("presets", "Tutorials", PRESET_ITEMS)}
    <span class="spacer"></span>
    ${menu("share", "Share", SHARE_ITEMS)}
    ${exportMenu()}
  </nav>
  <div class="corner">
    <a class="quiet" href="docs">API</a>
    ${iconButton("projector", "Projector mode", toggleProjector, { pressed: projector.value })}
    ${iconButton("moon", "Dark theme", toggleDark, { pressed: dark.value })}
  </div>`;
