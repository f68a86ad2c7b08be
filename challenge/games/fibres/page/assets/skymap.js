// A map of all the targets that can be zoomed and dragged.
"use strict";

const MAP_ASPECT = 0.46;
const MIN_MAP_HEIGHT = 240;
const MAX_MAP_HEIGHT = 430;
const MAP_PADDING = 30;
const GRATICULE_PIXELS = 50;
const ZOOM_STEP = 2;
const MAX_ZOOM = 64;
const DRAG_PIXELS = 4; // a shorter drag is a click
const SHADES = 5;
const DOT_SHARE = 0.8; // of the distance between targets
const DOT_PIXELS = [2, 8];
const LITTLE_ENDIAN_OPAQUE = 0xff000000;

/** The theme's colours `--prefix-0` and on, as the pixels of a canvas. */
function shadePixels(prefix) {
  const style = getComputedStyle(document.documentElement);
  return Int32Array.from({ length: SHADES }, (_, index) => {
    const [red, green, blue] = style.getPropertyValue(`--${prefix}-${index}`).match(/\w\w/g);
    return LITTLE_ENDIAN_OPAQUE | parseInt(blue + green + red, 16);
  });
}

/** `dot` lists a dot's pixels from its corner. A target that is out of view has the corner -1. */
function paintDots(pixels, dot, corners, colours, shades) {
  for (let index = 0; index < corners.length; index++) {
    if (corners[index] < 0) continue;
    for (let each = 0; each < dot.length; each++) pixels[corners[index] + dot[each]] = colours[shades[index]];
  }
}

/** The targets are painted on a canvas, since there are too many for shapes. Lines and marks lie over it. */
class SkyMap {
  #paint;
  canvas = html("canvas");
  overlay = svg("svg"); // the marks that move, apart from those that stay

  /** `content` gives `prefix` for the shades, `shades(map)` by target's index, `fixedMarks(map)`, `marks(map)`, and `describe(target)`. */
  constructor(host, description, content) {
    Object.assign(this, { host, description, content, zoom: 1, centre: [0, 0] });
    this.#connect();
    addEventListener("themechange", () => this.draw());
  }

  pixelOf([x, y]) {
    return [this.width / 2 + (x - this.centre[0]) * this.scale, this.height / 2 + (y - this.centre[1]) * this.scale];
  }

  /** What `at(x, y)` draws at a position, or null if that lies on no patch. */
  mark(position, at) {
    const vector = unitVector(position);
    const patch = patchOf(vector);
    return patch.distanceDeg(vector) < patch.radius_deg ? at(...this.pixelOf(patch.project(vector))) : null;
  }

  isInView([x, y]) {
    return x >= 0 && x < this.width && y >= 0 && y < this.height;
  }

  /** A line through positions, on each patch that it crosses. */
  line(className, positions) {
    return PATCHES.map((patch) => this.#clipped(className, patch, patch.stretches(positions.map(unitVector))));
  }

  /** Draws the map if it must, to bring `target` into view or to fit its card, and otherwise updates it. */
  show(target) {
    const isAway = target && this.zoom > 1 && !this.isInView(this.pixelOf(projected(target)));
    if (isAway) this.centre = projected(target);
    if (isAway || this.width !== widthOf(this.host)) this.draw();
    else this.update();
  }

  /** Draws the view afresh, as after a zoom or a change of width. */
  draw() {
    this.width = widthOf(this.host);
    this.height = Math.round(clamp(MAP_ASPECT * this.width, MIN_MAP_HEIGHT, MAX_MAP_HEIGHT));
    const room = [this.width, this.height].map((side, axis) => (side - 2 * MAP_PADDING) / MAP_EXTENT[axis]);
    this.scale = lowest(room) * this.zoom;
    this.host.classList.toggle("zoomed", this.zoom > 1);
    const footprint = FOOTPRINT.map((vertices) => this.line("footprint", [...vertices, vertices[0]]));
    const marks = [PATCHES.map((patch) => this.#frame(patch)), footprint, this.content.fixedMarks?.(this)];
    drawChart(this.host, this.height, this.description, marks, (left, top) => this.#probe(left, top));
    this.#paint = this.#painter();
    this.update();
  }

  /** Shows the present shades and marks in the same view. */
  update() {
    this.#paint(this.content.shades(this));
    fill(this.overlay, this.content.marks(this));
  }

  /** Returns the function that paints the targets in view. */
  #painter() {
    const ratio = devicePixelRatio;
    const [width, height] = [this.width, this.height].map((side) => Math.round(side * ratio));
    const size = Math.round(clamp(DOT_SHARE * TARGET_SPACING * this.scale, ...DOT_PIXELS) * ratio);
    const square = Array.from({ length: size * size }, (_, index) => [index % size, Math.floor(index / size)]);
    const dot = square
      .filter(([x, y]) => Math.hypot(x + 0.5 - size / 2, y + 0.5 - size / 2) <= size / 2)
      .map(([x, y]) => y * width + x);
    const [left, top] = this.pixelOf([0, 0]).map((at) => at * ratio - size / 2);
    const scale = this.scale * ratio;
    const corners = new Int32Array(TARGETS.length).map((_, index) => {
      const x = Math.round(left + MAP_X[index] * scale);
      const y = Math.round(top + MAP_Y[index] * scale);
      return x >= 0 && x + size <= width && y >= 0 && y + size <= height ? y * width + x : -1;
    });
    const image = new ImageData(width, height);
    const [pixels, colours] = [new Int32Array(image.data.buffer), shadePixels(this.content.prefix)];
    const context = Object.assign(this.canvas, { width, height }).getContext("2d");
    return (shades) => {
      paintDots(pixels, Int32Array.from(dot), corners, colours, shades);
      context.putImageData(image, 0, 0);
    };
  }

  #clipId(patch) {
    return `${this.host.id}-${PATCHES.indexOf(patch)}`;
  }

  #clipped(className, patch, stretches) {
    const paths = stretches.map((stretch) => linePath(stretch.map((each) => this.pixelOf(each))));
    return configure(shape(className, paths), { "clip-path": `url(#${this.#clipId(patch)})` });
  }

  /** A patch's rim, and its lines of right ascension and declination. */
  #frame(patch) {
    const [[x, y], radius] = [this.pixelOf(patch.origin), patch.radius * this.scale];
    const lines = patch.graticule([5, 10, 15].find((step) => step * DEGREE * this.scale > GRATICULE_PIXELS) ?? 30);
    const names = [];
    for (const { name, angle } of lines) {
      const at = [x + (radius + 14) * Math.cos(angle), y + 3 + (radius + 8) * Math.sin(angle)];
      const isClear = names.every((each) => Math.abs(each.at[0] - at[0]) > 26 || Math.abs(each.at[1] - at[1]) > 11);
      if (isClear && this.isInView(at)) names.push({ name, at });
    }
    return [
      svg("clipPath", { id: this.#clipId(patch) }, shape("", circlePath(x, y, radius))),
      shape("graticule", circlePath(x, y, radius)),
      this.#clipped(
        "graticule",
        patch,
        lines.flatMap((line) => line.stretches),
      ),
      names.map(({ name, at }) => label(...at, name, "middle small")),
    ];
  }

  #probe(left, top) {
    const across = this.centre[0] + (left - this.width / 2) / this.scale;
    const spots = TARGETS.filter(({ index }) => Math.abs(MAP_X[index] - across) * this.scale < POINTER_REACH).map(
      (target) => {
        const [x, y] = this.pixelOf(projected(target));
        return { x, y, target };
      },
    );
    const target = nearest(spots, left, top)?.target;
    return (
      target && {
        lines: [targetText(target), positionText(target), this.content.describe(target)],
        go: () => jumpTo({ pick: target }),
      }
    );
  }

  /** Zooms so that what lies at the pixel `at` stays there. */
  #zoomBy(ratio, at) {
    const zoom = clamp(this.zoom * ratio, 1, MAX_ZOOM);
    const shift = (axis, size) => ((at[axis] - size / 2) / this.scale) * (1 - this.zoom / zoom);
    this.centre = zoom > 1 ? [this.centre[0] + shift(0, this.width), this.centre[1] + shift(1, this.height)] : [0, 0];
    this.zoom = zoom;
    this.draw();
  }

  #connect() {
    const { host } = this;
    const pixelAt = ({ clientX, clientY }) => {
      const { left, top } = host.getBoundingClientRect();
      return [clientX - left, clientY - top];
    };
    const button = (text, title, ratio) => {
      const onclick = (event) => {
        event.stopPropagation();
        if (ratio > 1 && (this.zoom === 1 || cursor.pick)) this.centre = projected(cursor.subject);
        this.#zoomBy(ratio, [this.width / 2, this.height / 2]);
      };
      return html("button", { onclick, title, "aria-label": title }, text);
    };
    const buttons = [
      button("+", "Zoom in (or Ctrl and the wheel)", ZOOM_STEP),
      button("−", "Zoom out", 1 / ZOOM_STEP),
      button("All", "Show all targets", 0),
    ];
    host.append(this.canvas, html("div", { class: "overlay" }, this.overlay), html("div", { class: "zoom" }, buttons));
    host.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey && this.zoom === 1) return; // the page scrolls
      event.preventDefault();
      this.#zoomBy(ZOOM_STEP ** clamp(-event.deltaY / 100, -1, 1), pixelAt(event));
    };

    let drag = null;
    host.onpointerdown = (event) => (drag = { from: pixelAt(event), centre: this.centre, hasMoved: false });
    host.addEventListener("pointermove", (event) => {
      if (!drag || !event.buttons || this.zoom === 1) return;
      const moved = pixelAt(event).map((at, axis) => at - drag.from[axis]);
      if (!(drag.hasMoved ||= Math.hypot(...moved) > DRAG_PIXELS)) return;
      host.setPointerCapture(event.pointerId);
      this.centre = drag.centre.map((at, axis) => at - moved[axis] / this.scale);
      this.draw();
    });
    host.addEventListener("click", (event) => drag?.hasMoved && event.stopImmediatePropagation(), { capture: true });
  }
}

function pickMark(map) {
  const { pick } = cursor;
  return (
    pick &&
    map.mark(pick, (x, y) => [shape("pick", sightsPath(x, y, 7)), label(x, y - 15, pick.id, "middle haloed strong")])
  );
}
