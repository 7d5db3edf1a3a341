/** @import { Frame, Grid, Theme } from "../types.js" */
// The only module that needs three.js, and so loaded on first use.
import {
  BufferAttribute,
  BufferGeometry,
  Camera,
  Color,
  DoubleSide,
  Mesh,
  ShaderMaterial,
  WebGLRenderer,
} from "three";
import { BANDS, reliefOf } from "../geometry/relief.js";

const TINTS = /** @type {const} */ (["valley", "slope", "peak"]);

const vertexShader = `
  varying float height;
  varying float light;
  void main() {
    height = position.z;
    light = dot(normalize(normal), normalize(vec3(-0.5, -0.3, 0.8)));
    gl_Position = projectionMatrix * vec4(position, 1.0);
  }`;

// The same bands as on the flat landscape, with a contour line one pixel wide between them.
const fragmentShader = `
  uniform vec3 valley, slope, peak;
  varying float height;
  varying float light;
  void main() {
    if (height > 1.1) discard;
    float level = height * ${BANDS}.0;
    float band = 2.0 * min(floor(level) / ${BANDS - 1}.0, 1.0);
    vec3 colour = band < 1.0 ? mix(valley, slope, band) : mix(slope, peak, band - 1.0);
    float edge = 1.0 - min(abs(fract(level + 0.5) - 0.5) / max(fwidth(level), 1e-6), 1.0);
    colour = mix(colour * (0.84 + 0.17 * light), vec3(0.45, 0.52, 0.6), 0.4 * edge);
    gl_FragColor = vec4(colour * (gl_FrontFacing ? 1.0 : 0.88), 1.0);
  }`;

/** Two triangles for each cell whose corners are all defined. @param {Grid} grid @param {Frame} frame */
function geometryOf(grid, frame) {
  const { values, height } = reliefOf(grid) ?? { values: [], height: Number };
  const columns = grid.x.length;
  const positions = values.flatMap((loss, k) => [
    frame.x(grid.x[k % columns]),
    frame.y(grid.y?.[Math.floor(k / columns)] ?? 0),
    height(loss) || 0,
  ]);
  const triangles = values.flatMap((_, k) => {
    const [a, b, c, d] = [k, k + 1, k + columns, k + columns + 1];
    const whole = b % columns && [a, b, c, d].every((corner) => Number.isFinite(values[corner]));
    return whole ? [a, b, d, a, d, c] : [];
  });
  const geometry = new BufferGeometry().setIndex(triangles);
  geometry.setAttribute("position", new BufferAttribute(new Float32Array(positions), 3));
  geometry.computeVertexNormals();
  return geometry;
}

/** @param {WebGL2RenderingContext} context */
export function createShading(context) {
  const renderer = new WebGLRenderer({ canvas: context.canvas, context, alpha: true });
  renderer.setClearAlpha(0);
  const uniforms = Object.fromEntries(TINTS.map((tint) => [tint, { value: new Color() }]));
  const material = new ShaderMaterial({ vertexShader, fragmentShader, uniforms, side: DoubleSide });
  const mesh = new Mesh(new BufferGeometry(), material);
  mesh.frustumCulled = false;
  renderer.sortObjects = false;
  const camera = new Camera();
  /** @type {unknown[]} */
  let builtFor = [];

  /**
   * @param {Grid} grid @param {Frame} frame @param {Theme} theme
   * @param {number[][]} matrix from the box to CSS pixels @param {number} density
   */
  return (grid, frame, theme, [across, down, near], density) => {
    const subject = [grid, ...frame.x.domain(), ...frame.y.domain()];
    if (subject.some((value, k) => value !== builtFor[k])) {
      mesh.geometry.dispose();
      mesh.geometry = geometryOf(grid, frame);
      builtFor = subject;
    }
    for (const tint of TINTS) uniforms[tint].value.setStyle(theme[tint]).convertLinearToSRGB();
    const rows = [
      across.map((entry, k) => (2 * entry) / frame.width - Number(k === 3)),
      down.map((entry, k) => Number(k === 3) - (2 * entry) / frame.height),
      near.map((entry) => -entry / 10),
      [0, 0, 0, 1],
    ];
    camera.projectionMatrix.fromArray(rows.flat()).transpose();
    renderer.setDrawingBufferSize(frame.width, frame.height, density);
    renderer.render(mesh, camera);
    return renderer.domElement;
  };
}
