// The parts in use of two libraries that ship no types.

declare module "gifenc" {
  type Palette = number[][];
  type FrameOptions = {
    palette?: Palette;
    delay: number;
    transparent: boolean;
    transparentIndex: number;
    dispose: number;
  };
  export function quantize(rgba: Uint8ClampedArray, colours: number): Palette;
  export function nearestColorIndex(palette: Palette, colour: number[]): number;
  export function GIFEncoder(): {
    writeFrame(colours: Uint8Array, width: number, height: number, options: FrameOptions): void;
    finish(): void;
    bytes(): Uint8Array<ArrayBuffer>;
  };
}

declare module "svgcanvas" {
  export class Context {
    constructor(size: { width: number; height: number });
    font: string;
    textAlign: CanvasTextAlign;
    textBaseline: CanvasTextBaseline;
    imageSmoothingEnabled?: boolean;
    fill(): void;
    clip(): void;
    drawImage(image: HTMLCanvasElement, ...where: number[]): void;
    getSvg(): SVGSVGElement;
    getSerializedSvg(): string;
    __currentElement: SVGElement;
    __closestGroupOrSvg(): SVGElement;
    __applyTransformation(element: SVGElement): void;
    __applyStyleToCurrentElement(paint: "fill" | "stroke"): void;
  }
}
