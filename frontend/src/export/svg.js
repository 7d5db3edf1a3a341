/** @import { Subject } from "./slide.js" */
import { Context } from "svgcanvas";
import { drawSlide, SLIDE } from "./slide.js";

const SVG = "http://www.w3.org/2000/svg";
/** @type {Record<string, string>} */
const ANCHORS = { center: "middle", right: "end", end: "end" };
const LONG_DECIMALS = /(\.\d\d)\d+(?![\de])/g;

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/** How far below a baseline the letters stand, which differs from font to font. */
/** @param {string} font @param {CanvasTextBaseline} textBaseline */
function baselineDrop(font, textBaseline) {
  /** @param {CanvasTextBaseline} from */
  const rise = (from) =>
    Object.assign(ruler, { font, textBaseline: from }).measureText("x").actualBoundingBoxAscent;
  return (rise("alphabetic") - rise(textBaseline)).toFixed(2);
}

/** Fills the gaps in svgcanvas that the charts run into. */
class SvgContext extends Context {
  /** @param {CanvasFillRule} rule */
  fill(rule = "nonzero") {
    super.fill();
    if (rule === "evenodd") this.__currentElement.setAttribute("fill-rule", rule);
  }

  /** The library would also clip what was drawn earlier in the same group. */
  clip() {
    const group = this.__closestGroupOrSvg().appendChild(document.createElementNS(SVG, "g"));
    group.append(this.__currentElement);
    super.clip();
  }

  /** @param {[HTMLCanvasElement, ...number[]]} where */
  drawImage(...where) {
    super.drawImage(...where);
    if (this.imageSmoothingEnabled !== false) return;
    this.__closestGroupOrSvg().lastElementChild?.setAttribute("image-rendering", "pixelated");
  }

  /**
   * The library reads the font through a style attribute, which the page's security policy forbids.
   * @param {string} words @param {number} x @param {number} y @param {"fill" | "stroke"} paint
   */
  __applyText(words, x, y, paint) {
    const { style } = document.createElement("span");
    style.font = this.font;
    const element = document.createElementNS(SVG, "text");
    const attributes = {
      x,
      y,
      // Slide editors ignore dominant-baseline, so the text is centred by hand.
      dy: baselineDrop(this.font, this.textBaseline),
      fill: "none",
      "font-family": style.fontFamily,
      "font-size": style.fontSize,
      "font-weight": style.fontWeight,
      "xml:space": "preserve",
      "text-anchor": ANCHORS[this.textAlign] ?? "start",
    };
    for (const [name, value] of Object.entries(attributes))
      element.setAttribute(name, String(value));
    // XML has no way to write control characters.
    element.textContent = words.replace(/\p{Cc}/gu, " ");
    this.__currentElement = this.__closestGroupOrSvg().appendChild(element);
    this.__applyTransformation(element);
    this.__applyStyleToCurrentElement(paint);
  }
}

/** @param {Subject} subject */
export function svgOf(subject) {
  const context = new SvgContext(SLIDE);
  drawSlide(/** @type {any} */ (context), subject);
  const root = context.getSvg();
  root.setAttribute("viewBox", `0 0 ${SLIDE.width} ${SLIDE.height}`);
  for (const path of root.querySelectorAll("path[d]")) {
    const outline = /** @type {string} */ (path.getAttribute("d"));
    // A circle is an arc that stops just short of its start, which rounding would close to nothing.
    if (!outline.includes("A")) path.setAttribute("d", outline.replace(LONG_DECIMALS, "$1"));
  }
  return new Blob([context.getSerializedSvg()], { type: "image/svg+xml" });
}
